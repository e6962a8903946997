"""The bots of `kungfood-v1`, and that their games are the fight which that version promises."""

import numpy as np
import pytest

import agents
from agents.kungfood import parameters, parameters_v1
from agents.match import win_rate
from agents.search.value_network import load_value_network
from kungfoodenv import kungfood_v0, kungfood_v1
from tests.agents.test_bots import fingerprint
from tests.agents.test_fairness import telling_positions, versions
from tests.playing import dealt
from tools.balance import LAST_TURNS, Waiting, endings

# For 2, 4 and 6 players. Published figures rest on these.
FINGERPRINTS = {
    "random-v0": [576135539, 3630707123, 332486279],
    "heuristic-v0": [3636272785, 796340926, 540508089],
    "heuristic-v0@plain": [984114963, 2578715155, 2244500340],
    "search-v0@16": [852307048, 3142978141, 479646784],
    "ppo-v0": [3704269578, 3836791354, 1109623666],
    "search-v1@8": [3292247063, 4044606428, 3533591185],
    "ppo-v1": [819971106, 4033115036, 1871953220],
}


def load(name, players, **options):
    return agents.load(name, kungfood_v1.Rules(num_players=players, **options))


@pytest.mark.parametrize("name", FINGERPRINTS)
def test_a_version_plays_the_same_for_ever(name):
    tables = (kungfood_v1.Rules(num_players=players) for players in (2, 4, 6))
    assert [fingerprint(name, rules) for rules in tables] == FINGERPRINTS[name]


@pytest.mark.parametrize("players", [2, 4, 6])
@pytest.mark.parametrize("name", versions(kungfood_v1.GAME)[1:])
def test_unseen_cards_never_change_a_choice(name, players):
    bot = load(name, players, max_turns=60)
    differing, positions = telling_positions(bot, games=3)
    assert positions > 100
    assert differing == 0


@pytest.mark.parametrize("name", ["heuristic", "ppo"])
@pytest.mark.parametrize(
    ("players", "won", "turns"), [(2, 0.95, 50), (3, 0.85, 80), (4, 0.85, 80), (6, 0.7, 150)]
)
def test_games_of_good_players_are_won_and_soon(name, players, won, turns):
    ended = endings(load(name, players), 150, seed=0)
    assert ended.won >= won
    assert ended.median_turns <= turns


def test_the_same_measure_sees_the_stall_of_v0():
    ended = endings(agents.load("heuristic", kungfood_v0.Rules()), 100, seed=0)
    assert (ended.median_turns, ended.turn_limit > 0.8) == (200, True)


def test_waiting_for_the_end_does_not_pay():
    network = load("ppo", 4)
    assert win_rate(Waiting(network), network, 50, seed=0).mean < 0.2


def test_a_waiting_bot_fights_only_in_the_last_turns():
    env = dealt(kungfood_v1.GAME, num_players=2, max_turns=LAST_TURNS + 10)
    bot, fights = Waiting(agents.load("heuristic@plain", env.rules)), []
    while env.outcome is None:
        seat = env.seat(env.agent_selection)
        action = bot.act(seat)
        fights += [seat.view.turn] * env.action_names[action].startswith("target:")
        env.step(action)
    assert min(fights) in (10, 11)


@pytest.mark.parametrize(("name", "deals"), [("heuristic", 500), ("ppo", 400)])
def test_skill_pays_against_a_reckless_table(name, deals):
    rate = win_rate(load(name, 4), load("heuristic@plain", 4), deals, seed=0)
    assert rate.mean - rate.margin > 0.33


@pytest.mark.parametrize(("name", "deals"), [("search-v0@60", 60), ("ppo", 500)])
def test_each_bot_beats_the_heuristic(name, deals):
    rate = win_rate(load(name, 2), load("heuristic", 2), deals, seed=0)
    assert rate.mean - rate.margin > 0.5


def test_the_search_knows_that_nobody_may_win():
    assert load_value_network(kungfood_v1.Rules())["nobody"] == 1
    assert load_value_network(kungfood_v0.Rules())["nobody"] == 0


def test_both_versions_run_the_same_compiled_heuristic():
    assert parameters_v1.PARAMETERS.dtype == parameters.PARAMETERS.dtype
    assert np.array_equal(parameters_v1.PARAMETERS[2], parameters.PARAMETERS[2])

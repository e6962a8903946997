"""Kuhn poker, found by its entry point alone, gets all that our own games get."""

import csv
import functools
import io
import os
import re

import gymnasium
import numpy as np
import pettingzoo
import pyspiel
import pytest
from gymnasium.utils.env_checker import check_env
from open_spiel.python.algorithms.exploitability import nash_conv
from open_spiel.python.policy import UniformRandomPolicy

import agents
from agents.exact import exploitability, solve
from cardtable import openspiel, records
from cardtable.core.registry import find
from cardtable.testing import check_game
from experiments.cli import main
from tests.examples.installing import KUHN, on_the_path, write_kuhn_metadata
from tests.peers import assert_openspiel_agrees
from tests.processes import ROOT, python

PASS, BET = 0, 1


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write_kuhn_metadata(folder)
    return folder


@pytest.fixture(scope="module", autouse=True)
def kuhn(site):
    with on_the_path(site, KUHN):
        yield find("kuhn")


def hand(kuhn, deck, *actions, **options):
    env = kuhn.make_env(num_players=len(deck) - 1, **options)
    env.reset(seed=0, options={"deck": list(deck)})
    for action in actions:
        env.step(action)
    return env


def test_it_keeps_the_promises():
    check_game("kuhn")


@pytest.mark.parametrize(
    ("deck", "actions", "options", "outcome"),
    [
        ("JQK", [PASS, PASS], {}, ((1,), (-1, 1), "showdown")),
        ("JKQ", [BET, PASS], {}, ((0,), (1, -1), "fold")),
        ("KJQ", [PASS, BET, PASS], {}, ((1,), (-1, 1), "fold")),
        ("KJQ", [PASS, BET, BET], {"bet": 5}, ((0,), (6, -6), "showdown")),
        ("KTJQ", [PASS, BET, BET, PASS], {}, ((2,), (-1, -2, 3), "showdown")),
    ],
)
def test_a_hand(kuhn, deck, actions, options, outcome):
    assert hand(kuhn, deck, *actions, **options).outcome == outcome


def test_only_a_showdown_shows_cards(kuhn):
    assert hand(kuhn, "JKQ", BET, PASS).seat("player_1").view.cards == ("K", "?")
    assert hand(kuhn, "KTJQ", PASS, BET, BET, PASS).seat("player_1").view.cards == ("T", "J", "?")


def test_equilibrium_play_costs_the_first_player_an_eighteenth_of_a_chip(kuhn):
    result = exploitability("kuhnenv.bots:equilibrium", kuhn.rules())
    assert result.values == pytest.approx((-1 / 18, 1 / 18), abs=1e-12)
    assert result.exploitability < 1e-12
    assert result.information_states == (6, 6)
    found = exploitability(solve(kuhn.rules(), 1e-4), kuhn.rules())
    assert found.values[0] == pytest.approx(-1 / 18, abs=2e-4)


@pytest.mark.parametrize("players", [2, 3])
def test_random_play_is_as_exploitable_as_in_openspiels_own_kuhn_poker(kuhn, players):
    theirs = pyspiel.load_game("kuhn_poker", {"players": players})
    expected = nash_conv(theirs, UniformRandomPolicy(theirs))
    assert exploitability("random", kuhn.rules(num_players=players)).nash_conv == pytest.approx(
        expected
    )


def test_floats_are_its_raw_entries_scaled_and_every_legal_action_is_sensible(kuhn):
    seen = hand(kuhn, "KJQ", BET, observation="float", actions="sensible").observe("player_1")
    assert seen["observation"].dtype == np.float32
    assert seen["observation"].tolist() == [1, 0, 0, 0, 0, 0, 0, 1, 0, 1]
    assert seen["action_mask"].tolist() == [1, 1]


def test_pettingzoo_and_gymnasium_make_it(kuhn):
    assert type(pettingzoo.make("aec", "cardtable/kuhn-v0", num_players=3)) is kuhn.env
    check_env(gymnasium.make("cardtable/KuhnPoker-v0").unwrapped, skip_render_check=True)


def test_a_learner_who_always_bets_takes_chips_from_random():
    """Half of the bets are called, which is even, and the others win the ante."""
    envs = gymnasium.make_vec("cardtable/KuhnPoker-v0", 4000)
    envs.reset(seed=0)
    _, rewards, done, _, _ = envs.step(np.full(4000, BET))
    assert done.all()
    assert rewards.mean() == pytest.approx(3 / 8, abs=0.1)  # in seat 1, half face a bet already


def test_stable_baselines3_steps_it_against_a_users_bot():
    env = agents.sb3_env("kuhn", 500, seed=0, opponents="kuhnenv.bots:honest", observation="raw")
    env.reset()
    _, rewards, done, _ = env.step(np.full(500, BET))
    assert done.all()
    assert set(rewards.tolist()) == {1, -2}  # it calls only with the king


def test_a_bot_that_it_lacks_is_refused_with_those_that_it_has(kuhn):
    with pytest.raises(ValueError, match="no bot 'heuristic' for kuhn-v0: give random, "):
        agents.load("heuristic", kuhn.rules())


def test_a_person_plays_it_and_the_record_replays(tmp_path, monkeypatch, capsys):
    record = str(tmp_path / "hand.json")
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\nbet\n"))
    assert main(["play", "kuhn", "--seed", "3", "--out", record]) == 0
    said = capsys.readouterr().out
    assert "Each player puts a chip in the pot" in said
    assert "(or rules, quit)" in said
    assert "'hint' is not a choice" in said
    assert re.search(r"you +random\n +cards +[JQK] +\?\n +stakes +1 +1\n", said)
    assert records.load(record).actions[0] == "bet"

    assert main(["replay", record]) == 0
    assert re.search(r"1  person chose bet\.\n.*\n +\S+ won\.", capsys.readouterr().out)
    for picture in tmp_path / "hand.gif", tmp_path / "hand.html":
        assert main(["replay", record, "--out", str(picture)]) == 0
        assert picture.stat().st_size > 1000


def test_a_tournament_on_workers_is_that_of_one_process(site, tmp_path):
    """The command runs in a new process, where nothing has imported the game."""
    flags = "tournament kuhn --bots kuhnenv.bots:equilibrium kuhnenv.bots:honest random"
    flags += " --deals 100 --out"
    assert main([*flags.split(), str(tmp_path / "here"), "--workers", "1"]) == 0
    run = functools.partial(python, PYTHONPATH=os.pathsep.join(map(str, (ROOT, site, KUHN))))
    run("-m", "experiments.cli", *flags.split(), str(tmp_path / "there"), "--workers", "2")
    here, there = ((tmp_path / name / "games.csv").read_text("utf-8") for name in ("here", "there"))
    assert here == there
    with (tmp_path / "there" / "ratings.csv").open(encoding="utf-8-sig") as file:
        rated = list(csv.DictReader(file))
    assert [row["forfeits"] for row in rated] == ["0"] * 3

    record = tmp_path / "hand.json"
    assert main(["record", str(tmp_path / "there"), "--game", "7", "--out", str(record)]) == 0
    program = f"""
import agents, gymnasium
from cardtable import records
print(gymnasium.make("cardtable/KuhnPoker-v0").unwrapped.action_names)
print(records.load({str(record)!r}).replay().outcome is not None)
"""
    assert run("-c", program).splitlines() == ["('pass', 'bet')", "True"]


def test_the_excerpts_of_the_guide_are_those_of_the_package():
    guide = (ROOT / "docs" / "adding-a-game.md").read_text("utf-8")
    excerpts = re.findall(r"```(?:python|toml)\n# (\S+)\n(.*?)```", guide, re.DOTALL)
    assert excerpts
    for source, code in excerpts:
        for excerpt in re.split(r"\n *\.\.\.\n", code):
            assert excerpt.strip() in (KUHN / source).read_text("utf-8")


def test_a_seat_is_told_in_words_with_no_rendering_of_its_own(kuhn):
    seat = hand(kuhn, "JQK", BET).seat("player_1")
    assert seat.events() == ("The cards were dealt.", "player_0 chose bet.")
    assert seat.text() == hand(kuhn, "KQJ", BET).seat("player_1").text()
    assert re.search(r"cards +\? +Q", seat.text())
    assert (seat.choices(), seat.parse("Bet.")) == (
        {"pass": "choose pass", "bet": "choose bet"},
        BET,
    )
    assert "chip" in seat.rules.primer()


def test_openspiels_exact_tools_agree_with_ours(kuhn):
    game = openspiel.load_game(kuhn.rules())
    pyspiel.random_sim_test(game, num_sims=5, serialize=True, verbose=False)
    result = assert_openspiel_agrees(kuhn.rules(), iterations=50)
    assert result.values[0] == pytest.approx(-1 / 18, abs=0.005)

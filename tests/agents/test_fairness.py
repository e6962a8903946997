"""No built-in bot decides from a card that it has not seen."""

import random

import numpy as np
import pytest

import agents
import kabooenv
import kungfoodenv
from agents.bot import Bot
from agents.description import describe
from tests.playing import dealt
from tests.twins import twin_of


def versions(game):
    """Every built-in bot of a game, with few simulations for a search."""
    return [name + "@24" * name.startswith("search") for name in describe(game).bots]


def decision(bot, env):
    """The choice on the batch's path, where a bot is handed the true record."""
    return bot.decide(env.states, np.array([255], np.uint8), np.array([7], np.uint64))[0]


def telling_positions(bot, games=4):
    """Counts the positions at which the bot plays a twin otherwise, and all positions."""
    rng, differing, positions = random.Random(0), 0, 0
    player = agents.load("heuristic", bot.rules)
    for seed in range(games):
        env = dealt(bot.rules.game, seed, **bot.rules.options())
        while env.outcome is None:
            seat = env.possible_agents.index(env.agent_selection)
            differing += decision(bot, env) != decision(bot, twin_of(env, seat, rng))
            positions += 1
            env.step(decision(player, env))
    return differing, positions


@pytest.mark.parametrize("players", [2, 5])
@pytest.mark.parametrize(
    ("game", "name"),
    [(game, name) for game in (kabooenv.GAME, kungfoodenv.GAME) for name in versions(game)],
    ids=lambda x: getattr(x, "id", x),
)
def test_unseen_cards_never_change_a_choice(game, name, players):
    bot = agents.load(name, game.rules(num_players=players, max_turns=60))
    differing, positions = telling_positions(bot)
    assert positions > 100
    assert differing == 0


@pytest.mark.parametrize("name", ["search-v1@24", "ppo-v1"])
@pytest.mark.parametrize(
    "options",
    [
        {"pairs": True, "jokers": 2},
        {"call": "claim", "showdown": "callers"},
        {"rounds": 2},
        {"reward": "score"},
    ],
    ids=str,
)
def test_nor_do_they_under_kaboos_other_rules(name, options):
    bot = agents.load(name, kabooenv.Rules(num_players=3, max_turns=30, **options))
    differing, positions = telling_positions(bot, games=2)
    assert positions > 50
    assert differing == 0


def test_the_check_catches_a_bot_that_peeks(game):
    class Peeker(Bot):
        def decide(self, states, seats, seeds):
            legal = np.flatnonzero(states.action_masks()[0])
            next_card = "".join(states.view(0, reveal=True).pile[:1])
            return legal[[sum(next_card.encode()) % len(legal)]]

    peeker = Peeker("peeker", game.rules(num_players=2, max_turns=60), 0)
    assert telling_positions(peeker, games=1)[0] > 0

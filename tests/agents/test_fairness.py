"""No built-in bot decides from a card that it has not seen."""

import random

import numpy as np
import pytest

import agents
from agents.bot import Bot
from tests.playing import dealt
from tests.twins import twin_of

BOTS = ["random", "heuristic", "search@24", "ppo"]


def decision(bot, env):
    """The choice on the batch's path, where a bot is handed the true record."""
    return bot.decide(env.states, np.array([255], np.uint8), np.array([7], np.uint64))[0]


def telling_positions(bot, game, players, games=4):
    """Counts the positions at which the bot plays a twin otherwise, and all positions."""
    rng, differing, positions = random.Random(0), 0, 0
    player = agents.load("heuristic", bot.rules)
    for seed in range(games):
        env = dealt(game, seed, num_players=players, max_turns=60)
        while env.outcome is None:
            seat = env.possible_agents.index(env.agent_selection)
            differing += decision(bot, env) != decision(bot, twin_of(env, seat, rng))
            positions += 1
            env.step(decision(player, env))
    return differing, positions


@pytest.mark.parametrize("players", [2, 5])
@pytest.mark.parametrize("name", BOTS)
def test_unseen_cards_never_change_a_choice(game, name, players):
    bot = agents.load(name, game.rules(num_players=players, max_turns=60))
    differing, positions = telling_positions(bot, game, players)
    assert positions > 100
    assert differing == 0


def test_every_built_in_bot_is_checked():
    assert [name.partition("@")[0] for name in BOTS] == list(agents.BUILT_IN)


def test_the_check_catches_a_bot_that_peeks(game):
    class Peeker(Bot):
        def decide(self, states, seats, seeds):
            legal = np.flatnonzero(states.action_masks()[0])
            next_card = "".join(states.view(0, reveal=True).pile[:1])
            return legal[[sum(next_card.encode()) % len(legal)]]

    peeker = Peeker("peeker", game.rules(num_players=2, max_turns=60), 0)
    assert telling_positions(peeker, game, 2, games=1)[0] > 0

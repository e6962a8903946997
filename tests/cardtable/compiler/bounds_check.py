"""Plays and samples many games, and prints how many ended. Run with NUMBA_BOUNDSCHECK=1."""

import sys

import numpy as np
import pytest
from hypothesis import given, settings

from cardtable.compiler import compiled, kernel
from experiments.games import rules_for
from tests.kungfoodenv.table import LARGEST_DECK
from tests.playing import any_options

GAMES = 64
EXTREMES = {
    "kaboo": {"num_players": 8, "jokers": 2, "max_slots": 12, "call_threshold": None},
    "kungfood": {
        "num_players": 8,
        "hand_limit": 50,
        "starting_ki": 1000,
        "deck_file": LARGEST_DECK,
    },
}


@compiled
def past_the_end(values):
    return values[len(values)]


@kernel()
def overrun(values):
    return past_the_end(values)


def play(game, options, steps):
    batch = game.make_batch(GAMES, seed=0, **options)
    rng, ended = np.random.default_rng(0), 0
    for step in range(steps):
        passes = (rng.random(GAMES) < np.linspace(0, 0.9, GAMES)) & (batch.action_mask[:, 0] == 1)
        batch.step(np.where(passes, 0, batch.random_actions()))
        ended += batch.done.sum()
        if step % 10 == 0:
            batch.observation_mask()
            batch.full_observation()
            worlds = batch.states.copy()
            worlds.redeal(step // 10 % batch.rules.num_players, batch.seeds + step)
    return ended


def main(name):
    with pytest.raises(IndexError):
        overrun(np.zeros(3))
    game = rules_for(name, {}).game
    ended = [play(game, EXTREMES[name], 3000)]

    @settings(derandomize=True, database=None, deadline=None, max_examples=20)
    @given(any_options(game))
    def play_with(options):
        ended.append(play(game, options, 300))

    play_with()
    print(sum(ended))


if __name__ == "__main__":
    main(sys.argv[1])

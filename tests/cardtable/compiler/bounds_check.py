"""Plays and samples many games, at random and by every bot. Run with NUMBA_BOUNDSCHECK=1.

It prints how many random games ended, and the fewest that ended for a bot.
"""

import sys
from collections import Counter
from itertools import cycle, islice

import numpy as np
import pytest
from hypothesis import given, settings

import agents
from agents.description import AnySearch, Network, NetworkSearch, describe
from cardtable.compiler import compiled, copy_range, kernel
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


@kernel()
def overrun_by_range(values):
    copy_range(values, 1, values, 0, len(values))


def play_at_random(game, options, steps):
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


def play_by_bot(game, options, steps, name):
    version = describe(game).bots[name]
    if isinstance(version, Network | NetworkSearch):
        learnt = describe(game).encoder().LEARNT_OPTIONS
        options = {option: value for option, value in options.items() if option not in learnt}
        if "max_slots" in options:
            options["max_slots"] = max(options["max_slots"], game.rules().hand_size)
    batch, ended = game.make_batch(8, seed=0, **options), 0
    bot = agents.load(f"{name}@8" if isinstance(version, AnySearch) else name, batch.rules)
    # Random moves lead to positions that good play never reaches, and the heuristic's are cheap.
    others = [agents.load(other, batch.rules) for other in ("heuristic", "random", "heuristic")]
    for mover in islice(cycle([bot, *others]), steps):
        batch.step(mover.act_batch(batch))
        ended += batch.done.sum()
    return ended


def main(game_id):
    for faulty in (overrun, overrun_by_range):
        with pytest.raises(IndexError):
            faulty(np.zeros(3))
    game, ended = rules_for(game_id, {}).game, Counter()

    bots = describe(game).bots  # a search runs all the code of its network, which need not compile
    searched = [version.network for version in bots.values() if isinstance(version, NetworkSearch)]
    names = [name for name, version in bots.items() if version not in searched]

    def play(options, steps):
        ended[None] += play_at_random(game, options, steps)
        for name in names:
            ended[name] += play_by_bot(game, options, steps // 2, name)

    @settings(derandomize=True, database=None, deadline=None, max_examples=20)
    @given(any_options(game))
    def play_briefly(options):
        play(options, 300)

    play(EXTREMES[game.name], 3000)
    play_briefly()
    print(ended.pop(None), min(ended.values()))


if __name__ == "__main__":
    main(sys.argv[1])

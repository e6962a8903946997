"""Each seat's chance of winning at the start of a turn, so that the search can cut rollouts short.

A game's guide describes each seat by some traits. One small layer scores them, and a softmax over
the seats makes the chances. Traits read hidden cards, so this is only for sampled worlds.
"""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from agents.arithmetic import power
from agents.network.layers import dense, logit
from agents.network.weights import read_tensors
from cardtable.jit import Array, Record, compiled, record, scratch
from cardtable.options import Rules
from cardtable.seats import MAX_PLAYERS

FORMAT, VERSION = "cardtable-outlook", 1
TRAITS, HIDDEN = 32, 32

OUTLOOK = record(hidden=(np.float32, (TRAITS + 1, HIDDEN)), score=(np.float32, (HIDDEN + 1, 1)))


def outlook_path(rules: Rules) -> Path:
    return Path(__file__).parent / rules.game.name / "outlook-v0.safetensors"


@functools.lru_cache(maxsize=16)
def load_outlook(rules: Rules) -> Array:
    """The file holds weights for two players, and for more; see `experiments.fit_outlook`."""
    tensors, _ = read_tensors(outlook_path(rules), FORMAT, VERSION, rules)
    outlook = np.zeros(1, OUTLOOK)
    for name, both in tensors.items():
        outlook[name][0] = both[int(rules.num_players > 2)]
    return outlook


@compiled
def win_chance(game: Record, setup: Record, guide: Any, outlook: Record, seat: int) -> float:
    scores, best = scratch(MAX_PLAYERS, np.float64), -np.inf
    for other in range(setup.players):
        traits, hidden = scratch(TRAITS, np.float32), scratch(HIDDEN, np.float32)
        guide.describe(game, setup, other, traits)
        dense(outlook.hidden, traits, 1.0, hidden)
        scores[other] = logit(outlook.score, hidden)
        best = max(best, scores[other])
    total = 0.0
    for other in range(setup.players):
        scores[other] = 1 / power(1 + (best - scores[other]) / 64, 64)  # nearly an exponential
        total += scores[other]
    return scores[seat] / total

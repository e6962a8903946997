"""Rewards along the way, from the search's outlook.

Each step earns the rise in the learner's estimated reward. Over a game these sum to a constant, so
the best policy stays the same, but a long game tells sooner which choices were good.
"""

import functools
import importlib
from typing import Any

import numpy as np

from agents.kits import part
from agents.outlook import load_outlook, win_chance
from cardtable.jit import Array, kernel
from cardtable.learner import Learners


def potentials(learners: Learners) -> Array:
    rules, chances = learners.rules, np.empty(learners.size, np.float32)
    estimate = _estimator(part(rules, "guide").__name__)
    estimate(learners.states.games, rules.setup, load_outlook(rules), chances)
    return (rules.num_players * chances - 1) / (rules.num_players - 1)


@functools.cache
def _estimator(name: str) -> Any:
    guide = importlib.import_module(name)

    @kernel(guide)
    def estimate(games: Array, setups: Array, outlook: Array, chances: Array) -> None:
        for row in range(len(games)):
            chances[row] = win_chance(games[row], setups[0], guide, outlook[0], games[row].asked)

    return estimate

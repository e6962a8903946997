"""Each seat's chance of winning at the start of a turn, so that the search can cut rollouts short.

A game's search model gives the features of each seat. One small layer scores them, and a softmax
over the seats makes the chances; where nobody may win, that result has the score 0. The features
read hidden cards, so use sampled worlds.
"""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from agents.arithmetic import decay
from agents.description import Search, describe
from agents.network.layers import dense, logit
from agents.network.weights import for_table, read_tensors
from cardtable.compiler import Array, Record, compiled, inlined, record, scratch
from cardtable.core.game import Rules
from cardtable.core.players import MAX_PLAYERS

FORMAT, VERSION = "cardtable-outlook", 1
VALUE_FEATURES, HIDDEN = 32, 32

VALUE_NETWORK = record(
    hidden=(np.float32, (VALUE_FEATURES + 1, HIDDEN)),
    score=(np.float32, (HIDDEN + 1, 1)),
    nobody=np.float32,  # 1 if it was fitted to a game that may have no winner
)


def value_network_path(rules: Rules) -> Path:
    return describe(rules.game).newest(Search).value_network


def load_value_network(rules: Rules) -> Array:
    """That of the game's newest search."""
    return read_value_network(value_network_path(rules), rules)


@functools.lru_cache(maxsize=16)
def read_value_network(path: Path, rules: Rules, kind: str = FORMAT) -> Array:
    return for_table(read_tensors(path, kind, VERSION, rules)[0], VALUE_NETWORK, rules)


@compiled
def win_chance(
    state: Record, setup: Record, search_model: Any, value_net: Record, seat: int
) -> float:
    scores, best = scratch(MAX_PLAYERS, np.float64), 0.0 if value_net.nobody else -np.inf
    for other in range(setup.players):
        features = scratch(VALUE_FEATURES, np.float32)
        search_model.value_features(state, setup, other, features)
        scores[other] = score(value_net, features)
        best = max(best, scores[other])
    total = decay(best) if value_net.nobody else 0.0
    for other in range(setup.players):
        scores[other] = decay(best - scores[other])
        total += scores[other]
    return scores[seat] / total


@inlined
def score(network: Record, features: Array) -> float:
    hidden = scratch(HIDDEN, np.float32)
    dense(network.hidden, features, 1.0, hidden)
    return logit(network.score, hidden)

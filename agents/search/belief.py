"""Worlds that fit how the network plays.

A game's `determinize` knows what the rules allow, but little of what a good player keeps. So a
small network, of the value network's shape, scores each rival's hand in a few such worlds, and one
is drawn by the softmax of the sums. `tools.fit_belief` teaches it to pick the true
world of the network's games from among sampled ones, which makes its score the log of how much
likelier a world is than `determinize` takes it to be.
"""

from pathlib import Path
from typing import Any

import numpy as np

from agents.arithmetic import decay
from agents.search.value_network import VALUE_FEATURES, read_value_network, score
from cardtable.compiler import Array, Record, compiled, scratch
from cardtable.core.game import Rules
from cardtable.core.players import left_of
from cardtable.core.rng import next_seed, uniform

FORMAT = "cardtable-belief"


def read_belief(path: Path, rules: Rules) -> Array:
    return read_value_network(path, rules, FORMAT)


@compiled
def sample_world(
    state: Record,
    setup: Record,
    rng: Record,
    search_model: Any,
    belief: Record,
    proposals: int,
    worlds: Array,
) -> None:
    """Draws one of that many proposals into `worlds[0]`. Each passes through `worlds[1]`."""
    best, total = -np.inf, 0.0  # the sum of the weights, as a multiple of the largest
    for _ in range(proposals):
        worlds[1] = state
        search_model.determinize(worlds[1], setup, state.asked, next_seed(rng))
        fit = log_odds(worlds[1], setup, search_model, belief)
        if fit > best:
            best, total = fit, total * decay(fit - best)
        total += decay(best - fit)
        if uniform(rng) * total < decay(best - fit):
            worlds[0] = worlds[1]


@compiled
def log_odds(world: Record, setup: Record, search_model: Any, belief: Record) -> float:
    total = 0.0
    for places in range(1, setup.players):
        features = scratch(VALUE_FEATURES, np.float32)
        search_model.belief_features(world, setup, left_of(setup, world.asked, places), features)
        total += score(belief, features)
    return total

"""Rewards along the way, from the search's value network.

Each step earns the rise in the learner's estimated reward. Over a game these sum to a constant, so
the best policy stays the same, but a long game tells sooner which choices were good.
"""

import functools
from typing import Any

import numpy as np

from agents.description import Search, describe
from agents.search.value_network import load_value_network, win_chance
from cardtable.compiler import Array, kernel
from cardtable.core.game import Rules
from cardtable.envs.single_agent import SingleAgentBatch


def check_shaping(rules: Rules) -> None:
    try:
        load_value_network(rules)
    except ValueError as error:
        raise ValueError(f"shaping needs the search's value network: {error}") from None


def potentials(batch: SingleAgentBatch) -> Array:
    rules, chances = batch.rules, np.empty(batch.size, np.float32)
    model: Any = describe(rules.game).newest(Search).model
    estimate = _estimator(model)
    estimate(batch.states.games, rules.setup, load_value_network(rules), chances)
    return (rules.num_players * chances - 1) / (rules.num_players - 1)


@functools.cache
def _estimator(search_model: Any) -> Any:
    @kernel(search_model)
    def estimate(states: Array, setups: Array, value_net: Array, chances: Array) -> None:
        for row in range(len(states)):
            chances[row] = win_chance(
                states[row], setups[0], search_model, value_net[0], states[row].asked
            )

    return estimate

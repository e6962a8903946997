"""The compiled loops over a game's `LuckModel`."""

import functools
from types import ModuleType
from typing import Any, NamedTuple, cast

from agents.description import LuckModel
from agents.luck.value_network import win_chances
from cardtable.compiler import Array, kernel
from cardtable.core.state import is_over


class Kernels(NamedTuple):
    shuffle: Any
    branch: Any
    find_chance: Any
    find_unsettled: Any
    estimate: Any


def kernels(model: LuckModel) -> Kernels:
    return _kernels(cast(ModuleType, model))


@functools.cache
def _kernels(model: ModuleType) -> Kernels:
    @kernel(model)
    def shuffle(states: Array, setups: Array, seeds: Array) -> None:
        for row in range(len(states)):
            model.shuffle_future(states[row], setups[0], seeds[row])

    @kernel(model)
    def branch(states: Array, setups: Array, seeds: Array, indexes: Array, shares: Array) -> None:
        for row in range(len(states)):
            shares[row] = model.branch(states[row], setups[0], seeds[row], indexes[row])

    @kernel(model)
    def find_chance(states: Array, setups: Array, after: Array, found: Array) -> None:
        for row in range(len(states)):
            found[row] = model.is_chance(states[row], after[row], setups[0])

    @kernel(model)
    def find_unsettled(states: Array, setups: Array, found: Array) -> None:
        for row in range(len(states)):
            found[row] = not (is_over(states[row]) or model.can_estimate(states[row]))

    @kernel(model)
    def estimate(states: Array, setups: Array, weights: Array, values: Array) -> None:
        for row in range(len(states)):
            if not is_over(states[row]):
                win_chances(states[row], setups[0], model, weights[0], values[row])

    return Kernels(shuffle, branch, find_chance, find_unsettled, estimate)

"""A network of `ppo`'s kind as a bot."""

import functools
import importlib
from typing import Any

import numpy as np

from agents.bot import every_seat
from agents.compiled_bot import CompiledBot
from agents.network.inference import write_logits
from cardtable.compiler import Array, kernel
from cardtable.core.state import is_over
from cardtable.core.state_array import StateArray
from cardtable.envs.batch import Batch


class NetworkBot(CompiledBot):
    def _probabilities(self, states: StateArray, batch: Batch | None) -> Array:
        layers, temperature, pruned = self.arguments
        actions = np.arange(len(self.rules.action_names))
        if not temperature:
            best = self.decide(states, every_seat(len(states)), np.zeros(len(states), np.uint64))
            return (best[:, None] == actions).astype(np.float64)
        logits = np.full((len(states), len(actions)), -np.inf)
        states.read(_kernel(*self._modules[2:]), layers, pruned, logits)
        weights = np.exp((logits - logits.max(axis=1, keepdims=True, initial=-1e30)) / temperature)
        return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)


@functools.cache
def _kernel(*names: str) -> Any:
    engine, encoder = map(importlib.import_module, names)

    @kernel(engine, encoder)
    def logits(states: Array, setups: Array, layers: Array, pruned: bool, out: Array) -> None:
        for row in range(len(states)):
            if not is_over(states[row]):
                write_logits(states[row], setups[0], engine, encoder, layers[0], pruned, out[row])

    return logits

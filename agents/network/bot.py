"""A network of `ppo`'s kind as a bot."""

import functools
import importlib
from typing import Any

import numpy as np

from agents.compiled_bot import CompiledBot
from agents.description import Encoder, describe
from agents.network import inference
from agents.network.inference import estimate, write_logits
from agents.network.layers import weights_record
from cardtable.compiler import Array, kernel
from cardtable.core.game import Rules
from cardtable.core.state import is_over
from cardtable.core.state_array import StateArray


class NetworkBot(CompiledBot):
    """Plays `layers`, which it does not copy. At a temperature of 0 it takes its best choice."""

    def __init__(
        self,
        name: str,
        rules: Rules,
        seed: int | None,
        layers: Array,
        temperature: float = 0.0,
        format_version: int | None = None,
        actions: str = "sensible",
    ) -> None:
        helpers = rules.game.engine, encoder_of(rules, layers, format_version)
        arguments = layers, float(temperature), actions == "sensible"
        super().__init__(name, rules, seed, inference, helpers, arguments)

    def add_values(self, states: StateArray, out: Array) -> None:
        """Adds the critic's value for whoever each game asks. It reads hidden cards."""
        layers, _, pruned = self.arguments
        states.read(_kernels(*self._modules[2:])[1], layers, pruned, out)

    def chances(self, states: StateArray) -> Array:
        layers, temperature, pruned = self.arguments
        if not temperature:
            return self._one_hot(states)
        logits = np.full((len(states), len(self.rules.action_names)), -np.inf)
        states.read(_kernels(*self._modules[2:])[0], layers, pruned, logits)
        weights = np.exp((logits - logits.max(axis=1, keepdims=True, initial=-1e30)) / temperature)
        return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)


def encoder_of(rules: Rules, layers: Array, format_version: int | None) -> Encoder:
    """That of this format, or else the newest whose features the layers fit."""
    description = describe(rules.game)
    named = description.encoder(format_version)
    for encoder in [named] if format_version else reversed(description.encoders):
        if weights_record(encoder.FEATURES) == layers.dtype:
            return encoder
    raise ValueError(f"these layers do not fit the features of {rules.game.id}")


@functools.cache
def _kernels(*names: str) -> tuple[Any, Any]:
    engine, encoder = map(importlib.import_module, names)

    @kernel(engine, encoder)
    def logits(states: Array, setups: Array, layers: Array, pruned: bool, out: Array) -> None:
        for row in range(len(states)):
            if not is_over(states[row]):
                write_logits(states[row], setups[0], engine, encoder, layers[0], pruned, out[row])

    @kernel(engine, encoder)
    def values(states: Array, setups: Array, layers: Array, pruned: bool, out: Array) -> None:
        for row in range(len(states)):
            if not is_over(states[row]):
                out[row] += estimate(states[row], setups[0], engine, encoder, layers[0], pruned)

    return logits, values

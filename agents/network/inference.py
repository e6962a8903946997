"""How a network chooses, from the observation and the action mask, and nothing else."""

import math
from typing import Any

import numpy as np

from agents.network.features import CHOICES
from agents.network.layers import forward, value
from cardtable.compiler import Array, Record, compiled, inlined, scratch
from cardtable.core.masks import only_action
from cardtable.core.rng import uniform
from cardtable.core.state import MAX_ACTIONS, MAX_OBSERVATION


@compiled
def look(
    state: Record,
    setup: Record,
    engine: Any,
    encoder: Any,
    observation: Array,
    mask: Array,
    pruned: bool,
) -> None:
    """Writes, over zeros, what the player who is asked observes, and the actions that it weighs."""
    engine.observe(state, setup, state.asked, False, observation)
    mark_weighed(state, setup, engine, mask, pruned)


@inlined
def mark_weighed(state: Record, setup: Record, engine: Any, mask: Array, pruned: bool) -> None:
    engine.mark_legal(state, setup, mask)
    if pruned:
        engine.prune(state, setup, mask, True)


@compiled
def choose(
    state: Record,
    setup: Record,
    rng: Record,
    engine: Any,
    encoder: Any,
    weights: Array,
    temperature: float,
    pruned: bool,
) -> int:
    """With no weights, it answers only the questions that leave it one action."""
    observation = scratch(MAX_OBSERVATION, np.int8)
    mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
    look(state, setup, engine, encoder, observation, mask, pruned)
    action = only_action(mask)
    if action >= 0 or len(weights) == 0:
        return action
    features, logits = scratch(1, encoder.FEATURES)[0], scratch(CHOICES, np.float32)
    encoder.encode(observation, setup, mask, features)
    forward(weights[0], features, logits)
    return features.actions[pick(rng, logits, features.allowed, temperature)] + 0


@compiled
def pick(rng: Record, logits: Array, allowed: Array, temperature: float) -> int:
    """The best choice at a temperature of 0; else a draw from the softmax, by Gumbel noise."""
    best, best_logit = 0, -math.inf
    for choice in range(CHOICES):
        if allowed[choice]:
            logit = logits[choice] + 0.0
            if temperature > 0:
                logit -= temperature * math.log(-math.log(uniform(rng) + 1e-12))
            if logit > best_logit or not allowed[best]:
                best, best_logit = choice, logit
    return best


@compiled
def write_logits(
    state: Record,
    setup: Record,
    engine: Any,
    encoder: Any,
    weights: Record,
    pruned: bool,
    out: Array,
) -> None:
    """Writes the logit of each action that the network weighs, by the game's own numbers."""
    observation = scratch(MAX_OBSERVATION, np.int8)
    mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
    look(state, setup, engine, encoder, observation, mask, pruned)
    if only_action(mask) >= 0:
        out[only_action(mask)] = 0
        return
    features, logits = scratch(1, encoder.FEATURES)[0], scratch(CHOICES, np.float32)
    encoder.encode(observation, setup, mask, features)
    forward(weights, features, logits)
    for choice in range(CHOICES):
        if features.allowed[choice]:
            out[features.actions[choice]] = logits[choice]


@compiled
def estimate(
    state: Record, setup: Record, engine: Any, encoder: Any, weights: Record, pruned: bool
) -> float:
    """The critic's value for the player who is asked. It reads hidden cards, so never choose by it.

    It was trained only where that player has a choice.
    """
    observation, full = scratch(MAX_OBSERVATION, np.int8), scratch(MAX_OBSERVATION, np.int8)
    mask, features = scratch(MAX_ACTIONS, np.int8)[: setup.actions], scratch(1, encoder.FEATURES)[0]
    look(state, setup, engine, encoder, observation, mask, pruned)
    encoder.encode(observation, setup, mask, features)
    engine.observe(state, setup, state.asked, True, full)
    encoder.encode_privileged(full, setup, features.privileged)
    return value(weights, features)

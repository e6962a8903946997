"""How a network chooses. It reads the observation and the action mask, and nothing else."""

import math
from typing import Any

import numpy as np

from agents.forced import UNDECIDED, only_action
from agents.network.layers import forward
from agents.network.packet import CHOICES, MOST_ENTRIES
from cardtable.chance import uniform
from cardtable.jit import Array, Record, compiled, scratch
from cardtable.state import MAX_ACTIONS


@compiled
def look(
    game: Record, setup: Record, engine: Any, features: Any, observation: Array, mask: Array
) -> None:
    """Writes, over zeros, what the player who is asked observes, and its sensible actions."""
    engine.observe(game, setup, game.asked, False, observation)
    engine.mark_legal(game, setup, mask)
    features.prune(observation, setup, mask)


@compiled
def choose(
    game: Record,
    setup: Record,
    dice: Record,
    engine: Any,
    features: Any,
    weights: Array,
    temperature: float,
) -> int:
    """With no weights, it answers only the questions that have one sensible answer."""
    observation = scratch(MOST_ENTRIES, np.int8)
    mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
    look(game, setup, engine, features, observation, mask)
    action = only_action(mask)
    if action != UNDECIDED or len(weights) == 0:
        return action
    packet, logits = scratch(1, features.PACKET)[0], scratch(CHOICES, np.float32)
    features.encode(observation, setup, mask, packet)
    forward(weights[0], packet, logits)
    return packet.actions[pick(dice, logits, packet.allowed, temperature)] + 0


@compiled
def pick(dice: Record, logits: Array, allowed: Array, temperature: float) -> int:
    """The best choice at a temperature of 0; else a draw from the softmax, by Gumbel noise."""
    best, best_logit = 0, -math.inf
    for choice in range(CHOICES):
        if allowed[choice]:
            logit = logits[choice] + 0.0
            if temperature > 0:
                logit -= temperature * math.log(-math.log(uniform(dice) + 1e-12))
            if logit > best_logit or not allowed[best]:
                best, best_logit = choice, logit
    return best

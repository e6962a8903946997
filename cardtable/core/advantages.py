"""Advantage estimates for self-play, in which the seats of a game take turns in one stream."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def advantages(
    player: Any,
    rewards: Any,
    done: Any,
    values: Any,
    last_values: Any,
    gamma: float = 1.0,
    lam: float = 0.95,
) -> NDArray[np.floating[Any]]:
    """Generalised advantage estimates, steps by games, each along one seat's own decisions.

    `player` and `values` are from before each step of a batch, and `rewards` (steps by games by
    seats) and `done` from after it. `last_values` is games by seats: each seat's value after the
    last step. A seat's reward is all that it is paid until its next decision, and `gamma` counts
    once a decision. Add `values` to the result for the returns.
    """
    player, rewards, values = np.asarray(player), np.asarray(rewards), np.asarray(values)
    done, last_values = np.asarray(done).astype(bool), np.asarray(last_values)
    _check(player, rewards, done, values, last_values, gamma=gamma, lam=lam)

    estimates = np.empty(values.shape, np.result_type(values, np.float32))
    games = np.arange(values.shape[1])
    # For each seat, going backwards: all that it is paid before its next decision, and the value
    # and the advantage of that decision.
    ahead = np.zeros((3, *last_values.shape))
    paid, next_value, next_advantage = ahead
    next_value[:] = last_values
    for step in reversed(range(len(values))):
        ahead[:, done[step]] = 0
        paid += rewards[step]
        own = games, player[step]
        target = paid[own] + gamma * (next_value[own] + lam * next_advantage[own])
        estimates[step] = next_advantage[own] = target - values[step]
        paid[own], next_value[own] = 0, values[step]
    return estimates


def _check(
    player: Any, rewards: Any, done: Any, values: Any, last_values: Any, **factors: float
) -> None:
    if rewards.ndim != 3:
        raise ValueError(f"rewards must be steps by games by seats, not of shape {rewards.shape}")
    steps, games, seats = rewards.shape
    for name, array in (("player", player), ("done", done), ("values", values)):
        if array.shape != (steps, games):
            raise ValueError(f"{name} must be steps by games, {steps, games}, not {array.shape}")
    if last_values.shape != (games, seats):
        raise ValueError(
            f"last_values must be games by seats, {games, seats}, not {last_values.shape}: "
            "evaluate batch.observe(seat) for each seat"
        )
    if player.dtype.kind not in "iu" or ((player < 0) | (player >= seats)).any():
        raise ValueError(f"player must be whole numbers from 0 to {seats - 1}")
    for name, factor in factors.items():
        if not 0 <= factor <= 1:
            raise ValueError(f"{name} must be from 0 to 1, not {factor!r}")

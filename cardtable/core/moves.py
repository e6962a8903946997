"""Dealing a game, moving in it and paying its rewards, for any compiled loop."""

from typing import Any

from cardtable.compiler import Array, compiled, inlined, scratch
from cardtable.core.rng import Seed, fold_in
from cardtable.core.state import Setup, State, is_over, note_move, win_reward
from cardtable.layout import fill


@compiled
def deal(engine: Any, states: Array, row: int, setup: Setup, seed: Seed) -> None:
    states[row] = scratch(1, engine.STATE)[0]
    engine.start(states[row], setup, seed)


@inlined
def deal_seed(seed: Seed, row: Any, deals: Any) -> Seed:
    """The seed of one game of a batch, after that many earlier deals in its row."""
    return fold_in(fold_in(seed, row), deals)


@inlined
def advance(engine: Any, state: State, setup: Setup, action: int) -> None:
    note_move(state, action)
    engine.play(state, setup, action)


@compiled
def pay(engine: Any, state: State, setup: Setup, rewards: Array) -> None:
    """Adds what the last action earned to the rewards by seat."""
    for seat in range(setup.players):
        if setup.score_reward:
            rewards[seat] += engine.score_reward(state, setup, seat)
        else:
            rewards[seat] += win_reward(state, setup, seat)


@inlined
def legal_actions(engine: Any, state: State, setup: Setup, mask: Array) -> None:
    fill(mask, 0)
    if not is_over(state):
        engine.mark_legal(state, setup, mask)

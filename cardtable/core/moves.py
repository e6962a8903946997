"""Dealing a game, moving in it and paying its rewards, for any compiled loop."""

import sys
from typing import Any, TypeAlias

from cardtable.compiler import Array, compiled, inlined, scratch
from cardtable.core.masks import only_action
from cardtable.core.players import EVERYONE, includes
from cardtable.core.rng import Seed, fold_in
from cardtable.core.state import Setup, State, is_over, note_move, win_reward
from cardtable.layout import fill, put_all

NO_LIMIT = 2**62  # moves
Masks: TypeAlias = tuple[Array, Array]  # of the legal actions, and of those shown; they may be one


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
def move(engine: Any, state: State, setup: Setup, action: int, rewards: Array) -> None:
    advance(engine, state, setup, action)
    if state.scored:
        pay(engine, state, setup, rewards)


@inlined
def legal_actions(engine: Any, state: State, setup: Setup, mask: Array) -> None:
    fill(mask, 0)
    if not is_over(state):
        engine.mark_legal(state, setup, mask)


@inlined
def prune(state: State, setup: Setup, mask: Array, remembers: bool) -> None:
    """For a game that has no `prune` of its own, every legal action is sensible."""


def pruner_of(engine: Any) -> Any:
    return engine if hasattr(engine, "prune") else sys.modules[__name__]


@compiled
def forced_action(
    engine: Any, pruner: Any, state: State, setup: Setup, prunes: bool, masks: Masks
) -> int:
    """Writes the masks, and returns the only action that is shown, or else -1."""
    legal, shown = masks
    legal_actions(engine, state, setup, legal)
    put_all(shown, 0, legal)
    if prunes:
        pruner.prune(state, setup, shown, True)
    return only_action(shown)


@compiled
def play_forced(
    engine: Any,
    pruner: Any,
    state: State,
    setup: Setup,
    seats: int,
    prunes: bool,
    masks: Masks,
    rewards: Array,
    notes: Any,
    most: int,
) -> int:
    """Plays on while one of `seats` is asked and has no choice, and counts the moves.

    If it stops at a choice, the masks are of that question.
    """
    moves = 0
    while includes(seats, state.asked) and not is_over(state) and moves < most:
        action = forced_action(engine, pruner, state, setup, prunes, masks)
        if action < 0:
            break
        if notes is not None:
            engine.remember(state, setup, action, notes)
        move(engine, state, setup, action, rewards)
        moves += 1
    return moves


@inlined
def play_to_choice(
    engine: Any, pruner: Any, state: State, setup: Setup, prunes: bool, masks: Masks, rewards: Array
) -> None:
    play_forced(engine, pruner, state, setup, EVERYONE, prunes, masks, rewards, None, NO_LIMIT)

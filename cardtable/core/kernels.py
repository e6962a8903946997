"""The compiled loops that Python calls, written once and compiled for each game.

They trust their input. Those that take `first` and `stop` work on that range of games, so that
threads can share the arrays.
"""

from functools import cache, cached_property
from typing import Any

import numpy as np

from cardtable.compiler import Array, kernel, prefetch, scratch
from cardtable.core.moves import (
    advance,
    deal,
    deal_seed,
    legal_actions,
    move,
    pay,
    play_forced,
    play_to_choice,
    pruner_of,
)
from cardtable.core.players import includes
from cardtable.core.rng import Seed, fold_in
from cardtable.core.state import MAX_ACTIONS, is_over
from cardtable.layout import fill, put_all


class Kernels:
    """The kernels of one game. Each is compiled, or read from the cache, when first called."""

    def __init__(self, engine: Any) -> None:
        self._engine, self._pruner = engine, pruner_of(engine)

    @cached_property
    def start(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def start(
            states: Array,
            setups: Array,
            rows: Array,
            seeds: Array,
            deck: Array,
            deal_ids: Array,
            entropy: Seed,
        ) -> None:
            """Deals each of `rows` from its seed, or from `deck` unless that is empty."""
            for row in rows:
                deal(engine, states, row, setups[0], seeds[row])
                deal_ids[row] = fold_in(entropy, row)
                if len(deck):
                    engine.stack(states[row], setups[0], deck)

        return start

    @cached_property
    def redeal(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def redeal(states: Array, setups: Array, seat: int, seeds: Array) -> None:
            for row in range(len(states)):
                engine.redeal(states[row], setups[0], seat, seeds[row])

        return redeal

    @cached_property
    def observe(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def observe(states: Array, setups: Array, seats: Array, reveal: bool, out: Array) -> None:
            for row in range(len(states)):
                fill(out[row], 0)
                engine.observe(states[row], setups[0], seats[row], reveal, out[row])

        return observe

    @cached_property
    def observation_mask(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def observation_mask(states: Array, setups: Array, seats: Array, out: Array) -> None:
            for row in range(len(states)):
                fill(out[row], 1)
                engine.mask_hidden(states[row], setups[0], seats[row], out[row])

        return observation_mask

    @cached_property
    def action_mask(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def action_mask(states: Array, setups: Array, out: Array) -> None:
            for row in range(len(states)):
                legal_actions(engine, states[row], setups[0], out[row])

        return action_mask

    @cached_property
    def play(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def play(states: Array, setups: Array, actions: Array, rewards: Array) -> None:
            """Plays each action that is not negative, and adds up the rewards."""
            for row in range(len(states)):
                if actions[row] >= 0:
                    move(engine, states[row], setups[0], actions[row], rewards[row])

        return play

    @cached_property
    def first_refused(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def first_refused(states: Array, setups: Array, actions: Array) -> int:
            """The first game whose action is neither legal nor -1, or else -1."""
            mask = scratch(MAX_ACTIONS, np.int8)[: setups[0].actions]
            for row in range(len(states)):
                if actions[row] != -1:
                    legal_actions(engine, states[row], setups[0], mask)
                    if not (0 <= actions[row] < len(mask) and mask[actions[row]]):
                        return row
            return -1

        return first_refused

    @cached_property
    def prune(self) -> Any:
        pruner = self._pruner

        @kernel(pruner)
        def prune(states: Array, setups: Array, remembers: bool, masks: Array) -> None:
            for row in range(len(states)):
                prefetch(states, row + 1)
                if not is_over(states[row]):
                    pruner.prune(states[row], setups[0], masks[row], remembers)

        return prune

    @cached_property
    def play_forced(self) -> Any:
        engine, pruner = self._engine, self._pruner

        @kernel(engine, pruner)
        def skip(
            states: Array,
            setups: Array,
            seats: Array,
            prunes: bool,
            rewards: Array,
            notes: Array | None,
            most: int,
        ) -> int:
            setup, moves = setups[0], 0
            mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
            for row in range(len(states)):
                if seats[row]:
                    state, masks, paid = states[row], (mask, mask), rewards[row]
                    own = None if notes is None else notes[row]
                    moves += play_forced(
                        engine, pruner, state, setup, seats[row], prunes, masks, paid, own, most
                    )
            return moves

        return skip

    @cached_property
    def remember(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def remember(states: Array, setups: Array, actions: Array, notes: Array) -> None:
            """Notes each action that is not negative, before it is played."""
            for row in range(len(states)):
                if actions[row] >= 0:
                    engine.remember(states[row], setups[0], actions[row], notes[row])

        return remember

    @cached_property
    def step_one(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def step_one(states: Array, setups: Array, action: int, rewards: Array, out: Array) -> Any:
            """Plays an action, unless it is negative. Returns who is asked, and `state.scored`.

            `out` gets that player's observation, observation mask and action mask, end to end.
            """
            state, setup = states[0], setups[0]
            if action >= 0:
                advance(engine, state, setup, action)
                if state.scored:
                    fill(rewards, 0)
                    pay(engine, state, setup, rewards)
            seat, size = int(state.asked), int(setup.observation_size)
            fill(out[:size], 0)
            engine.observe(state, setup, seat, False, out)
            fill(out[size : 2 * size], 1)
            engine.mask_hidden(state, setup, seat, out[size:])
            legal_actions(engine, state, setup, out[2 * size :])
            return seat, state.scored

        return step_one


@cache
def batch_step(engine: Any, encoder: Any, writes_all: bool) -> Any:
    """`encoder` writes each observation while its game is still in the processor's cache."""
    pruner = pruner_of(engine)

    @kernel(engine, pruner, encoder)
    def step(
        first: int,
        stop: int,
        states: Array,
        setups: Array,
        actions: Array,
        seed: Seed,
        deals_again: bool,
        deals: Array,
        seeds: Array,
        deal_ids: Array,
        entropy: Seed,
        owed: Array | None,
        prunes: bool,
        remembers: bool,
        legal: Array,
        offered: Any,
        action_mask: Array,
        observation: Array | None,
        arguments: Any,
        player: Array,
        rewards: Array,
        done: Array,
        winners: Array,
        scores: Array,
        ended_by: Array,
    ) -> None:
        """Plays each action, or for -1 opens a game that has just been dealt, and shows it.

        With `owed` it plays past forced moves, and keeps there what a game pays before its
        first choice. It is compiled without the code for an argument that is `None`.
        """
        setup = setups[0]
        for row in range(first, stop):
            state, paid = states[row], rewards[row]
            prefetch(states, row + 1)
            fill(paid, 0)
            is_new, is_shown = actions[row] < 0, False
            if not (is_new or is_over(state)):
                move(engine, state, setup, actions[row], paid)
                if owed is not None:
                    masks = legal[row], offered[row]
                    play_to_choice(engine, pruner, state, setup, prunes, masks, paid)
                    is_shown = not is_over(state)
                    for seat in range(setup.players):
                        paid[seat], owed[row, seat] = paid[seat] + owed[row, seat], 0
            done[row], ended_by[row] = is_over(state), state.ended_by
            if is_over(state):
                for seat in range(setup.players):
                    winners[row, seat] = includes(state.winners, seat)
                    scores[row, seat] = state.scores[seat]
                if deals_again:
                    deals[row] += 1
                    seeds[row], is_new = deal_seed(seed, row, deals[row]), True
                    deal_ids[row] = fold_in(entropy, row)
                    deal(engine, states, row, setup, seeds[row])
            if owed is not None:  # noqa: SIM102
                if is_new:
                    masks = legal[row], offered[row]
                    play_to_choice(engine, pruner, state, setup, prunes, masks, owed[row])
                    if is_over(state):  # with no choice at all, its first question is shown
                        fill(owed[row], 0)
                        deal(engine, states, row, setup, seeds[row])
            if not is_shown:
                legal_actions(engine, state, setup, legal[row])
            if offered is None:
                put_all(action_mask[row], 0, legal[row])
            else:
                if prunes and not is_shown:
                    put_all(offered[row], 0, legal[row])
                    if not is_over(state):
                        pruner.prune(state, setup, offered[row], remembers)
                put_all(action_mask[row], 0, offered[row])
            player[row] = state.asked
            if observation is not None:
                if not writes_all:
                    fill(observation[row], 0)
                encoder.observe(state, setup, state.asked, False, observation[row], *arguments)

    return step

"""The compiled loops that Python calls, written once and compiled for each game.

They trust their input. Those that take `first` and `stop` work on that range of games, so that
threads can share the arrays.
"""

import sys
from functools import cached_property
from typing import Any

import numpy as np

from cardtable.compiler import Array, Record, compiled, inlined, kernel, prefetch, scratch
from cardtable.compiler.vectors import LANES, count_bits
from cardtable.core.bits import nonzero_bits, nth_bit
from cardtable.core.layout import put_all
from cardtable.core.players import includes
from cardtable.core.rng import RNG, Seed, fold_in, randint, reseed, skip
from cardtable.core.state import MAX_ACTIONS, PASS, Setup, State, is_over, note_move, win_reward


@inlined
def fill(row: Array, value: int) -> None:
    for at in range(len(row)):
        row[at] = value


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


@inlined
def list_actions(mask: Array, actions: Array) -> int:
    """Lists the actions of a mask in an array of MAX_ACTIONS, and returns how many they are."""
    count = 0
    for action in range(len(mask)):
        actions[count & (MAX_ACTIONS - 1)] = action
        count += int(mask[action])
    return count


@inlined
def count_actions(mask: Array) -> int:
    count = 0
    for first in range(0, len(mask), LANES):
        count += count_bits(nonzero_bits(mask, first))
    return count


@inlined
def nth_action(mask: Array, skip: int) -> int:
    """The action of a mask after `skip` others, or `pass` if it has too few."""
    start = found = before = 0
    for first in range(0, len(mask), LANES):
        bits = nonzero_bits(mask, first)
        is_here = 0 <= skip < count_bits(bits)
        start, found, before = (
            start + first * is_here,
            found + bits * is_here,
            before + skip * is_here,
        )
        skip -= count_bits(bits)
    return start + nth_bit(found, before) if found else PASS


@inlined
def random_legal(rng: Record, mask: Array) -> int:
    """One of the actions of a mask, or `pass` if it has none. Always takes one draw."""
    return nth_action(mask, randint(rng, count_actions(mask)))


@inlined
def only_action(mask: Array) -> int:
    """The action of a mask that has just one, or else -1."""
    return nth_action(mask, 0) if count_actions(mask) == 1 else -1


@inlined
def prune(state: State, setup: Setup, mask: Array, remembers: bool) -> None:
    """For a game that has no `prune` of its own, every legal action is sensible."""


@kernel()
def pick_random(
    first: int, stop: int, masks: Array, seed: Seed, draws: int, actions: Array
) -> None:
    rng = scratch(1, RNG)[0]
    reseed(rng, seed)
    skip(rng, draws + first)
    for row in range(first, stop):
        actions[row] = random_legal(rng, masks[row])


@kernel()
def first_illegal(first: int, stop: int, masks: Array, actions: Array) -> int:
    """The first game whose action is not in its mask, or else the number of games.

    A game that is over takes any action.
    """
    for row in range(first, stop):
        action = actions[row]
        if not 0 <= action < masks.shape[1]:
            return row
        if not masks[row, action] and count_actions(masks[row]):
            return row
    return len(masks)


class Kernels:
    """The kernels of one game. Each is compiled, or read from the cache, when first called."""

    def __init__(self, engine: Any) -> None:
        self._engine = engine
        self._pruner: Any = engine if hasattr(engine, "prune") else sys.modules[__name__]

    @cached_property
    def start(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def start(states: Array, setups: Array, rows: Array, seeds: Array, deck: Array) -> None:
            """Deals each of `rows` from its seed, or from `deck` unless that is empty."""
            for row in rows:
                deal(engine, states, row, setups[0], seeds[row])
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
                state = states[row]
                if actions[row] >= 0:
                    advance(engine, state, setups[0], actions[row])
                    if state.scored:
                        pay(engine, state, setups[0], rewards[row])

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
        def play_forced(
            states: Array, setups: Array, seats: Array, prunes: bool, rewards: Array, most: int
        ) -> int:
            """Plays on while one of `seats` is asked and has no choice. Counts the moves.

            No game gets more than `most`.
            """
            setup, moves = setups[0], 0
            mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
            for row in range(len(states)):
                state = states[row]
                stop = moves + most
                while seats[row] and includes(seats[row], state.asked) and not is_over(state):
                    legal_actions(engine, state, setup, mask)
                    if prunes:
                        pruner.prune(state, setup, mask, True)
                    action = only_action(mask)
                    if action < 0 or moves == stop:
                        break
                    advance(engine, state, setup, action)
                    if state.scored:
                        pay(engine, state, setup, rewards[row])
                    moves += 1
            return moves

        return play_forced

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

    @cached_property
    def step(self) -> Any:
        engine = self._engine

        @kernel(engine)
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
            legal: Array,
            action_mask: Array,
            observation: Array | None,
            player: Array,
            rewards: Array,
            done: Array,
            winners: Array,
            scores: Array,
            ended_by: Array,
        ) -> None:
            """With no `observation`, it is compiled without the code for one."""
            setup = setups[0]
            for row in range(first, stop):
                state = states[row]
                prefetch(states, row + 1)
                fill(rewards[row], 0)
                if is_over(state):
                    done[row] = True
                    continue
                advance(engine, state, setup, actions[row])
                if state.scored:
                    pay(engine, state, setup, rewards[row])
                done[row] = is_over(state)
                ended_by[row] = state.ended_by
                if is_over(state):
                    for seat in range(setup.players):
                        winners[row, seat] = includes(state.winners, seat)
                        scores[row, seat] = state.scores[seat]
                    if deals_again:
                        deals[row] += 1
                        seeds[row] = deal_seed(seed, row, deals[row])
                        deal(engine, states, row, setup, seeds[row])
                player[row] = state.asked
                legal_actions(engine, state, setup, legal[row])
                put_all(action_mask[row], 0, legal[row])
                if observation is not None:
                    fill(observation[row], 0)
                    engine.observe(state, setup, int(state.asked), False, observation[row])

        return step

"""The compiled walk over every history of one deal, with the moves of the game's own engine."""

import functools
from typing import Annotated, Any

import numpy as np

from cardtable.compiler import Array, compiled, copy_range, inlined, kernel, scratch
from cardtable.core.fields import Int8, Int32, UInt8, dtype_of
from cardtable.core.game import MAX_MOVES
from cardtable.core.information import OBSERVATION_WORDS, first_key, next_key
from cardtable.core.masks import count_actions, nth_action
from cardtable.core.moves import advance, legal_actions, pay
from cardtable.core.players import MAX_PLAYERS
from cardtable.core.rng import Seed, fold_in
from cardtable.core.state import MAX_ACTIONS, is_over
from cardtable.layout import fill

TOO_LARGE, OTHER_CHANCE = -1, -2


class InformationState:
    """One with a choice. Its sequences are numbered side by side, one for each legal action."""

    first: Int32  # of its sequences
    stop: Int32
    parent: Int32  # the seat's last sequence before it
    # One history that leads to it:
    deal: Int32
    path: Int32  # where its actions begin in `paths`
    moves: UInt8
    seat: Int8


class Sizes:
    """How many of each there are so far."""

    infosets: Int32
    sequences: Int32
    leaves: Int32
    paths: Int32


class Node:
    """A history on the way down."""

    keys: Annotated[Array, np.uint64, MAX_PLAYERS]  # of each seat's information state, if known
    sequences: Annotated[Array, np.int32, MAX_PLAYERS]  # each seat's last
    mask: Annotated[Array, np.int8, MAX_ACTIONS]
    choices: Int32
    tried: Int32
    first: Int32


INFOSET, SIZES, _NODE = dtype_of(InformationState), dtype_of(Sizes), dtype_of(Node)


@inlined
def find(slots: Array, keys: Array, key: Seed, new: int) -> int:
    """The row of a key in a hash table, which gives it the row `new` if it has none."""
    last = len(slots) - 1
    at = np.int64(key >> np.uint64(1)) & last
    while slots[at] and keys[slots[at] - 1] != key:
        at = at + 1 & last
    if not slots[at]:
        slots[at], keys[new] = new + 1, key
    return int(slots[at] - 1)


@kernel()
def rehash(slots: Array, keys: Array) -> None:
    for row in range(len(keys)):
        find(slots, keys, keys[row], row)


@compiled
def note_choice(
    node: Node, seat: int, deal: int, path: Array, size: Sizes, table: Any, paths: Array
) -> None:
    """Finds the first sequence of the node's information state, which may be new."""
    slots, keys, infosets = table
    row = find(slots, keys, node.keys[seat], size.infosets)
    infoset = infosets[row]
    if row == size.infosets:
        infoset.first, infoset.stop = size.sequences, size.sequences + node.choices
        infoset.seat, infoset.parent = seat, node.sequences[seat]
        infoset.deal, infoset.path, infoset.moves = deal, size.paths, len(path)
        for move in range(len(path)):
            paths[size.paths + move] = path[move]
        size.infosets += 1
        size.sequences += node.choices
        size.paths += len(path)
    node.first = infoset.first


@compiled
def note_rewards(node: Node, rewards: Array, chance: float, size: Sizes, table: Any) -> None:
    """Histories in which every seat has played the same sequence share a leaf."""
    slots, keys, sequences, payoffs = table
    key = np.uint64(0)
    for seat in range(len(rewards)):
        key = fold_in(key, node.sequences[seat])
    row = find(slots, keys, key, size.leaves)
    size.leaves += row == size.leaves
    for seat in range(len(rewards)):
        sequences[row, seat] = node.sequences[seat]
        payoffs[row, seat] += chance * rewards[seat]


@functools.cache
def walker(engine: Any) -> Any:
    @kernel(engine)
    def walk(
        states: Array,
        setups: Array,
        deal: int,
        chance: float,
        most: int,
        sizes: Array,
        infosets: Any,
        paths: Array,
        leaves: Any,
    ) -> int:
        """Adds the histories from `states[0]` on, depth first, and counts them up to `most`.

        The other states are room for the way down. Sequence s is the empty one of seat s.
        """
        setup, size = setups[0], sizes[0]
        nodes, path = scratch(MAX_MOVES, _NODE), scratch(MAX_MOVES, np.int64)
        words = scratch(OBSERVATION_WORDS, np.uint64)
        rewards = scratch(MAX_PLAYERS, np.float64)[: setup.players]
        known = scratch(
            MAX_PLAYERS, np.int64
        )  # how deep each seat's keys go; most are never needed
        for seat in range(setup.players):
            nodes[0].keys[seat] = first_key(engine, states[0], setup, seat, words)
            nodes[0].sequences[seat] = seat
        depth, histories = 0, 1
        while depth >= 0:
            node, state = nodes[depth], states[depth]
            mask = node.mask[: setup.actions]
            if not node.tried:
                legal_actions(engine, state, setup, mask)
                node.choices = count_actions(mask)
                if node.choices > 1:
                    seat = state.asked
                    for at in range(known[seat], depth):
                        nodes[at + 1].keys[seat] = next_key(
                            engine,
                            states[at + 1],
                            setup,
                            seat,
                            words,
                            nodes[at].keys[seat],
                            path[at],
                        )
                    known[seat] = depth
                    note_choice(node, seat, deal, path[:depth], size, infosets, paths)
            if node.tried == node.choices:
                depth -= 1
                continue
            histories += 1
            if histories > most or depth + 1 == MAX_MOVES:
                return TOO_LARGE

            path[depth] = action = nth_action(mask, node.tried)
            copy_range(states, depth + 1, states, depth, 1)
            child, after = nodes[depth + 1], states[depth + 1]
            advance(engine, after, setup, action)
            if after.rng != state.rng:
                return OTHER_CHANCE
            for seat in range(setup.players):
                child.sequences[seat] = node.sequences[seat]
                known[seat] = min(known[seat], depth)
            if node.choices > 1:
                child.sequences[state.asked] = node.first + node.tried
            node.tried += 1
            if after.scored:
                fill(rewards, 0)
                pay(engine, after, setup, rewards)
                note_rewards(child, rewards, chance, size, leaves)
            if not is_over(after):
                depth, child.tried = depth + 1, 0
        return histories

    return walk

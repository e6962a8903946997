"""Counting, listing and drawing the actions of a mask, in compiled code."""

import numpy as np

from cardtable.compiler import Array, Record, inlined, kernel, scratch
from cardtable.compiler.vectors import LANES, count_bits, lowest_bit
from cardtable.core.bits import nonzero_bits, nth_bit
from cardtable.core.rng import RNG, Seed, fold_in, randint, reseed, skip
from cardtable.core.state import PASS

_RANDOM_ACTIONS = np.uint64(2**63)  # the key of that stream, far from those of a batch's games


@inlined
def list_actions(mask: Array, actions: Array) -> int:
    """Lists the actions of a mask in an array of MAX_ACTIONS, and returns how many they are."""
    count = 0
    for first in range(0, len(mask), LANES):
        bits = nonzero_bits(mask, first)
        while bits:
            actions[count], bits, count = first + lowest_bit(bits), bits & bits - 1, count + 1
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


@kernel()
def pick_random(
    first: int, stop: int, masks: Array, seed: Seed, draws: int, actions: Array
) -> None:
    rng = scratch(1, RNG)[0]
    reseed(rng, fold_in(seed, _RANDOM_ACTIONS))
    skip(rng, draws + first)
    for row in range(first, stop):
        actions[row] = random_legal(rng, masks[row])


@kernel()
def first_illegal(first: int, masks: Array, actions: Array) -> int:
    """The first game whose action is not in its mask, or else the number of games.

    A game that is over takes any action.
    """
    for row in range(first, len(masks)):
        action = actions[row]
        if not 0 <= action < masks.shape[1]:
            return row
        if not masks[row, action] and count_actions(masks[row]):
            return row
    return len(masks)

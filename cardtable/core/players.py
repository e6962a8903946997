"""Seats round a table, and sets of seats as bit masks."""

import functools
from collections.abc import Sequence
from typing import TypeVar

from cardtable.compiler import Array, Record, compiled, inlined
from cardtable.compiler.vectors import count_bits
from cardtable.core.bits import nth_bit
from cardtable.core.rng import randint

MIN_PLAYERS = 2
MAX_PLAYERS = 8
NOBODY = -1
EVERYONE = (1 << MAX_PLAYERS) - 1

T = TypeVar("T")


@inlined
def wrapped(setup: Record, seat: int) -> int:
    """Adds a round to a negative seat. Across a batch, a branch would be mispredicted."""
    return int(seat + (setup.players & seat >> 63))


@inlined
def left_of(setup: Record, seat: int, places: int) -> int:
    """The seat that many places to the left, at most once round."""
    return wrapped(setup, seat + places - setup.players)


@inlined
def places_from(setup: Record, viewer: int, seat: int) -> int:
    """How many places to the left of `viewer` a seat is."""
    return wrapped(setup, seat - viewer)


@inlined
def includes(seats: int, seat: int) -> bool:
    return seats >> seat & 1 == 1


@inlined
def count_seats(seats: int) -> int:
    return count_bits(seats & EVERYONE)


@inlined
def random_seat(source: Record, seats: int) -> int:
    """One of a set of seats that is not empty."""
    return nth_bit(seats, randint(source, count_seats(seats)))


@compiled
def best_of(values: Array, seats: int, sign: int) -> int:
    best = tied = 0
    for seat in range(MAX_PLAYERS):
        if includes(seats, seat):
            if not tied or sign * values[seat] > best:
                best, tied = sign * values[seat], 0
            if sign * values[seat] == best:
                tied |= 1 << seat
    return tied


@inlined
def highest(values: Array, seats: int) -> int:
    """Those of a set of seats that have the highest value."""
    return best_of(values, seats, 1)


@inlined
def lowest(values: Array, seats: int) -> int:
    return best_of(values, seats, -1)


@inlined
def all_seats(setup: Record) -> int:
    return int((1 << setup.players) - 1)


def starting_at(viewer: int, by_seat: Sequence[T]) -> tuple[T, ...]:
    """Values by seat, as a view lists them: from the viewer, going left."""
    return (*by_seat[viewer:], *by_seat[:viewer])


def relative(viewer: int, seat: int, players: int) -> int | None:
    """A seat counted from the viewer, or `None` for nobody."""
    return None if seat == NOBODY else (int(seat) - viewer) % players


@functools.cache
def members(viewer: int, seats: int, players: int) -> tuple[int, ...]:
    """A set of seats, counted from the viewer."""
    return tuple(at for at in range(players) if int(seats) >> (viewer + at) % players & 1)

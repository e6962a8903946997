"""Many slots at once, as vectors with a lane for each. A *row* is a slot as one seat numbers it."""

from typing import Annotated

import numpy as np

from cardtable.compiler import Array, compiled, inlined
from cardtable.compiler.vectors import (
    LANES,
    Vector,
    cast,
    look_up,
    store,
    vector,
    where,
)
from cardtable.core.bits import lanes
from cardtable.core.fields import dtype_of
from kabooenv.engine.cards import KIND, KIND_RANK, KIND_VALUE, MAX_CARDS, NUM_KINDS
from kabooenv.engine.state import MAX_PLACES, NONE, Setup, State

_ROOM = MAX_PLACES + LANES  # for a vector from any row on


class Rows:
    """What several sections of an observation need of each row, worked out once."""

    places: Annotated[Array, np.int8, _ROOM]
    cards: Annotated[Array, np.int8, _ROOM]
    seen: Annotated[Array, np.uint8, _ROOM]
    shown: Annotated[Array, np.int8, _ROOM]  # whether the observer gets its face
    kinds: Annotated[Array, np.int8, _ROOM]  # of those that are shown or revealed


ROWS = dtype_of(Rows)


@compiled
def read_rows(
    state: State, setup: Setup, seat: int, in_mind: Array, reveal: bool, rows: Rows
) -> None:
    """A face is shown if the seat is among those who have seen it and have it `in_mind`."""
    for first in range(0, setup.places, LANES):
        places = places_of_rows(setup, seat, first)
        cards = cards_at(state, places)
        seen = look_up(state.seen, cards)
        shown = seen & look_up(vector(in_mind, 0, MAX_CARDS), cards) & 1 << seat != 0
        store(rows.places, first, places)
        store(rows.cards, first, cards)
        store(rows.seen, first, seen)
        store(rows.shown, first, shown)
        store(rows.kinds, first, kinds_of(state, cards, shown | reveal))


@inlined
def places_of_rows(setup: Setup, seat: int, first: int) -> Vector:
    """K3: the places of LANES rows, from the `first` on. NONE past the last."""
    rows, until_wrap = lanes() + first, setup.places - seat * setup.slots
    places = where(rows < until_wrap, rows + seat * setup.slots, rows - until_wrap)
    return where(rows < setup.places, places, NONE)


@inlined
def cards_at(state: State, places: Vector) -> Vector:
    return where(places != NONE, look_up(state.slots, places), NONE)


@inlined
def kinds_of(state: State, cards: Vector, visible: Vector) -> Vector:
    """NONE for what is no card, or is not visible. Its rank and value are then 0."""
    kinds = look_up(cast(vector(KIND, 0, MAX_CARDS), np.int8), look_up(state.face, cards))
    return where(visible & (cards != NONE), kinds, NONE)


@inlined
def ranks_of(kinds: Vector) -> Vector:
    return look_up(vector(KIND_RANK, 0, NUM_KINDS), kinds)


@inlined
def values_of(kinds: Vector) -> Vector:
    return look_up(vector(KIND_VALUE, 0, NUM_KINDS), kinds)

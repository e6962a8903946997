"""Many slots at once, as vectors with a lane for each. A *row* is a slot as one seat numbers it."""

import numpy as np

from cardtable.compiler import inlined
from cardtable.compiler.vectors import LANES, Vector, cast, look_up, vector, where
from cardtable.core.bits import lanes
from kabooenv.engine.cards import KIND, KIND_RANK, KIND_VALUE, MAX_CARDS, NUM_KINDS
from kabooenv.engine.state import NONE, Setup, State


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
def hand_of(state: State, setup: Setup, seat: int) -> Vector:
    return where(lanes() < setup.slots, vector(state.slots, seat * setup.slots, LANES), NONE)


@inlined
def known_cards(state: State, seat: int) -> Vector:
    """By card, whether a seat knows it."""
    return vector(state.seen, 0, MAX_CARDS) & 1 << seat != 0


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

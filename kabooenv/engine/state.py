"""The record that holds a game of Kaboo.

A *card* is a piece of cardboard, numbered by its place in the deal. Where each card lies, and all
that is noted about it, is public. The only secret is `face`: what is printed on each.

A *place* is a slot of the table, numbered seat by seat: `seat * max_slots + slot`.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np

from cardtable.compiler import Array, accessor, inlined
from cardtable.core import state as common
from cardtable.core.fields import Bool, Int8, Int16, Int32, UInt8, UInt16, UInt64, dtype_of
from cardtable.core.players import MAX_PLAYERS, includes
from kabooenv.engine.cards import KIND, MAX_CARDS, NUM_KINDS, RANK, VALUE

MAX_SLOTS = 12
MAX_PLACES = MAX_PLAYERS * MAX_SLOTS
HAND_SIZE = 4  # in the usual game
NONE = -1  # no card, or no place
NO_CEILING = 11


class Action(IntEnum):
    PASS = 0
    DRAW = 1
    TAKE = 2
    KABOO = 3
    COUNTER = 4
    DISCARD = 5
    SWAP = 6
    SLOT = 7  # slot:S:I is SLOT + S * max_slots + I


class Question(IntEnum):
    START = 0
    PLACE = 1
    PEEK_OWN = 2
    PEEK_OTHER = 3
    JACK_FIRST = 4
    JACK_SECOND = 5
    QUEEN_OWN = 6
    QUEEN_OTHER = 7
    KING_FIRST = 8
    KING_SECOND = 9
    KING_SWAP = 10
    TAP = 11
    GIVE = 12
    TAP_AGAIN = 13
    OVER = 14


class Ending(IntEnum):
    KABOO = 1
    AUTO_KABOO = 2
    TURN_LIMIT = 3


class PutBack(IntEnum):
    PLAIN = 0
    EFFECT = 1
    NEVER = 2


class State(common.State):
    seed: UInt64
    fines: Annotated[Array, np.int32, MAX_PLAYERS]
    round_points: Annotated[Array, np.int32, MAX_PLAYERS]  # of the last round that was scored
    call_fines: Int32  # the caller's fines at the call
    turn: Int16  # turns that have ended in this round
    shuffles: Int16  # reshuffles in this round
    # By card:
    shuffle_of: Annotated[Array, np.int16, MAX_CARDS]  # the last reshuffle that it went into
    # Bit r - 1: one who knew it declined to tap on rank r:
    passed: Annotated[Array, np.uint16, MAX_CARDS]
    face: Annotated[Array, np.uint8, MAX_CARDS]
    seen: Annotated[Array, np.uint8, MAX_CARDS]  # the seats that know its face
    in_stock: Annotated[Array, np.int8, MAX_CARDS]  # whether `stock` counts it
    kept: Annotated[Array, np.int8, MAX_CARDS]  # whether a player drew it and chose to keep it
    # The lowest value that a holder threw away, knowing both:
    ceiling: Annotated[Array, np.int8, MAX_CARDS]
    called_with: Annotated[Array, np.int8, MAX_CARDS]  # 1 + its index in `call_faces`, or 0
    # Where the cards are:
    slots: Annotated[Array, np.int8, MAX_PLACES]
    hand_sizes: Annotated[Array, np.int8, MAX_PLAYERS]
    pile: Annotated[Array, np.int8, MAX_CARDS]  # drawn from the end
    pile_size: Int8
    discards: Annotated[Array, np.int8, MAX_CARDS]
    discard_size: Int8
    held: Int8
    held_was_taken: Bool
    # By kind:
    discarded: Annotated[Array, np.int8, NUM_KINDS]
    # Cards of the last shuffle that have not been shown to all:
    stock: Annotated[Array, np.int8, NUM_KINDS]
    # The turn:
    round_number: Int8
    mover: Int8
    first_place: Int8  # named for an effect, or emptied by a tap
    second_place: Int8
    yet_to_tap: UInt8  # seats that the open window has still to ask
    # The call:
    caller: Int8
    auto_called: Bool
    countered: UInt8
    yet_to_move: UInt8  # seats whose last turn is still to come
    call_faces: Annotated[Array, np.uint8, MAX_SLOTS]  # what the caller held at the call
    call_size: Int8


class Offsets:
    """Where each section of the observation starts."""

    slots: UInt16
    passed: UInt16
    seen_by: UInt16
    seats: UInt16
    question: UInt16
    held: UInt16
    top: UInt16
    discards: UInt16
    stock: UInt16
    pile_size: UInt16
    fines: UInt16
    points: UInt16
    turn: UInt16
    turns_left: UInt16
    rounds_left: UInt16
    auto_called: UInt16


class Setup(common.Setup):
    call_threshold: Int32
    cards: Int16
    slots: Int16
    places: Int16
    owner: Annotated[Array, np.int8, MAX_PLACES]  # by place; a division would be slower
    pairs: Bool
    claims: Bool
    callers_only: Bool
    protect_caller: Bool
    put_back: Int8
    random_taps: Bool
    rounds: Int8
    hand_size: Int8
    known_taps: Bool
    is_full_game: Bool  # whether no option of K21 shrinks it
    faces: Annotated[Array, np.uint8, MAX_CARDS]  # the deck before it is shuffled
    copies: Annotated[Array, np.int8, NUM_KINDS]  # in the deck, by kind
    at: Offsets


STATE, SETUP = dtype_of(State), dtype_of(Setup)


@accessor
def slots_of(state: State, setup: Setup, seat: int) -> Array:
    slots: Array = state.slots[seat * setup.slots : (seat + 1) * setup.slots]
    return slots


@inlined
def owner(setup: Setup, place: int) -> int:
    return int(setup.owner[place])


@inlined
def named_place(state: State, setup: Setup, action: int) -> int:
    """K3: the place that a slot action of the player who is asked names."""
    place: int = state.asked * setup.slots + action - Action.SLOT
    return place - setup.places if place >= setup.places else place


@inlined
def naming(setup: Setup, seat: int, place: int) -> int:
    """The action by which `seat` names a place."""
    offset: int = place - seat * setup.slots
    return Action.SLOT + (offset + setup.places if offset < 0 else offset)


@inlined
def kind_of(state: State, card: int) -> int:
    return KIND[state.face[card]]


@inlined
def rank_of(state: State, card: int) -> int:
    return RANK[state.face[card]]


@inlined
def value_of(state: State, card: int) -> int:
    return VALUE[state.face[card]]


@inlined
def knows(state: State, seat: int, card: int) -> bool:
    return includes(state.seen[card], seat)


@inlined
def top_discard(state: State) -> int:
    return int(state.discards[state.discard_size - 1])

"""The record that holds a game of Kaboo.

A *card* is a piece of cardboard, numbered by its place in the deal. Where each card lies, and all
that is noted about it, is public. The only secret is `face`: what is printed on each.

A *place* is a slot of the table, numbered seat by seat: `seat * max_slots + slot`.
"""

from enum import IntEnum

import numpy as np

from cardtable.jit import Array, Record, accessor, inlined
from cardtable.seats import MAX_PLAYERS, includes
from cardtable.state import state_record
from kabooenv.cards import MAX_CARDS, NUM_KINDS, RANK, VALUE

MAX_SLOTS = 12
MAX_PLACES = MAX_PLAYERS * MAX_SLOTS
HAND_SIZE = 4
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


STATE = state_record(
    seed=np.uint64,
    fines=(np.int32, MAX_PLAYERS),
    round_points=(np.int32, MAX_PLAYERS),  # of the last round that was scored
    call_fines=np.int32,  # the caller's fines at the call
    turn=np.int16,  # turns that have ended in this round
    shuffles=np.int16,  # reshuffles in this round
    # By card:
    shuffle_of=(np.int16, MAX_CARDS),  # the last reshuffle that it went into
    passed=(np.uint16, MAX_CARDS),  # bit r - 1: one who knew it declined to tap on rank r
    face=(np.uint8, MAX_CARDS),
    seen=(np.uint8, MAX_CARDS),  # the seats that know its face
    in_stock=(np.int8, MAX_CARDS),  # whether `stock` counts it
    kept=(np.int8, MAX_CARDS),  # whether a player drew it and chose to keep it
    ceiling=(np.int8, MAX_CARDS),  # the lowest value that a holder threw away, knowing both
    called_with=(np.int8, MAX_CARDS),  # 1 + its index in `call_faces`, or 0
    # Where the cards are:
    slots=(np.int8, MAX_PLACES),
    hand_sizes=(np.int8, MAX_PLAYERS),
    pile=(np.int8, MAX_CARDS),  # drawn from the end
    pile_size=np.int8,
    discards=(np.int8, MAX_CARDS),
    discard_size=np.int8,
    held=np.int8,
    held_was_taken=np.bool_,
    # By kind:
    discarded=(np.int8, NUM_KINDS),
    stock=(np.int8, NUM_KINDS),  # cards of the last shuffle that have not been shown to all
    # The turn:
    round_number=np.int8,
    mover=np.int8,
    first_place=np.int8,  # named for an effect, or emptied by a tap
    second_place=np.int8,
    yet_to_tap=np.uint8,  # seats that the open window has still to ask
    # The call:
    caller=np.int8,
    auto_called=np.bool_,
    countered=np.uint8,
    yet_to_move=np.uint8,  # seats whose last turn is still to come
    call_faces=(np.uint8, MAX_SLOTS),  # what the caller held at the call
    call_size=np.int8,
)


@accessor
def slots_of(game: Record, setup: Record, seat: int) -> Array:
    slots: Array = game.slots[seat * setup.slots : (seat + 1) * setup.slots]
    return slots


@inlined
def owner(setup: Record, place: int) -> int:
    return int(setup.owner[place])


@inlined
def named_place(game: Record, setup: Record, action: int) -> int:
    """K3: the place that a slot action of the player who is asked names."""
    place: int = game.asked * setup.slots + action - Action.SLOT
    return place - setup.places if place >= setup.places else place


@inlined
def naming(setup: Record, seat: int, place: int) -> int:
    """The action by which `seat` names a place."""
    offset: int = place - seat * setup.slots
    return Action.SLOT + (offset + setup.places if offset < 0 else offset)


@inlined
def rank_of(game: Record, card: int) -> int:
    return RANK[game.face[card]]


@inlined
def value_of(game: Record, card: int) -> int:
    return VALUE[game.face[card]]


@inlined
def knows(game: Record, seat: int, card: int) -> bool:
    return includes(game.seen[card], seat)


@inlined
def top_discard(game: Record) -> int:
    return int(game.discards[game.discard_size - 1])

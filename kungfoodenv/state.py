"""The record that holds a game of Kung Food.

A card is just its kind: its row of the deck. All cards lie in one array, zone after zone, so none
can be lost or doubled, and a hand of any size fits. The hand of seat s is zone s.
"""

from enum import IntEnum

import numpy as np

from cardtable.jit import Array, Record, accessor, inlined
from cardtable.seats import MAX_PLAYERS
from cardtable.state import state_record
from kungfoodenv.deck import MAX_CARDS, MAX_KINDS

TABLE, PILE, DISCARDS, GONE, ZONES = range(MAX_PLAYERS, MAX_PLAYERS + 5)

FIRST_CARD = 1  # card:<id> is this action plus the kind; see also `setup.first_target`

# Values of `drawn_by`, besides the seats.
NOT_SHUFFLED, IN_PILE, SOMEBODY = -2, -1, MAX_PLAYERS


class Question(IntEnum):
    BID = 0  # F6
    TURN = 1  # F7
    REST = 2  # F7: the discard
    START = 3  # F8
    OPEN = 4  # F8: the first attack
    SAY = 5  # F9.2
    INTERRUPT = 6  # F12
    BLOCK = 7  # F9.4
    FOLLOW = 8  # F9.5
    ANSWER = 9  # F10.3
    COUNTER = 10  # F10.4
    HUMILITY = 11  # F12
    ADVANTAGE = 12  # F12
    DISCARD = 13  # F14
    OVER = 14


class Ending(IntEnum):
    KNOCKOUT = 1
    TURN_LIMIT = 2


# The common field `scores` is the players' Ki.
STATE = state_record(
    passes=np.int8,  # in a row, while bidding
    mover=np.int8,  # whose turn it is
    attacker=np.int8,
    target=np.int8,
    interrupter=np.int8,
    unblockable=np.bool_,  # whether the last attack card used a charge
    obliged=np.bool_,  # whether the player asked played a path card, and may no longer pass
    charges=(np.int32, MAX_PLAYERS),
    bids=(np.int16, MAX_PLAYERS),
    damage=np.int16,
    turn=np.int16,  # turns that have been cleared up
    reshuffled=np.bool_,
    zone_starts=(np.uint8, ZONES + 1),
    cards=(np.uint8, MAX_CARDS),
    givers=(np.int8, MAX_CARDS),  # beside `cards`: who knows by F4 that a hand holds this one
    # For each copy of each kind, what became of it in the last reshuffle. See `copies_of`.
    drawn_by=(np.int8, MAX_CARDS),
    discarded=(np.int8, MAX_KINDS),  # the discard pile, counted by kind
)


@inlined
def zone_start(game: Record, zone: int) -> int:
    start: int = np.int64(game.zone_starts[zone])  # type: ignore[assignment]
    return start


@inlined
def size_of(game: Record, zone: int) -> int:
    return zone_start(game, zone + 1) - zone_start(game, zone)


@accessor
def cards_in(game: Record, zone: int) -> Array:
    cards: Array = game.cards[zone_start(game, zone) : zone_start(game, zone + 1)]
    return cards


@inlined
def positions(game: Record, zone: int) -> range:
    return range(zone_start(game, zone), zone_start(game, zone + 1))


@accessor
def copies_of(game: Record, setup: Record, kind: int) -> Array:
    """The part of `drawn_by` that is about one kind."""
    copies: Array = game.drawn_by[setup.first_copy[kind] : setup.first_copy[kind + 1]]
    return copies


@inlined
def last_played(game: Record) -> int:
    """The top card of the table, to which every question of a fight refers."""
    return int(game.cards[zone_start(game, TABLE + 1) - 1])

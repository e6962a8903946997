"""The record that holds a game of Kung Food.

A card is just its kind: its row of the deck. All cards lie in one array, zone after zone, so none
can be lost or doubled, and a hand of any size fits. The hand of seat s is zone s.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np

from cardtable.compiler import Array, accessor, inlined
from cardtable.core import state as common
from cardtable.core.fields import Bool, Int8, Int16, UInt16, dtype_of
from cardtable.core.players import MAX_PLAYERS
from kungfoodenv.deck.cards import MAX_CARDS, MAX_KINDS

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


class State(common.State):
    """The common field `scores` is the players' Ki."""

    passes: Int8  # in a row, while bidding
    mover: Int8  # whose turn it is
    attacker: Int8
    target: Int8
    interrupter: Int8
    unblockable: Bool  # whether the last attack card used a charge
    obliged: Bool  # whether the player asked played a path card, and may no longer pass
    charges: Annotated[Array, np.int32, MAX_PLAYERS]
    bids: Annotated[Array, np.int16, MAX_PLAYERS]
    damage: Int16
    turn: Int16  # turns that have been cleared up
    reshuffled: Bool
    zone_starts: Annotated[Array, np.uint8, ZONES + 1]
    cards: Annotated[Array, np.uint8, MAX_CARDS]
    givers: Annotated[
        Array, np.int8, MAX_CARDS
    ]  # beside `cards`: who knows by F4 that a hand holds this one
    # For each copy of each kind, what became of it in the last reshuffle. See `copies_of`.
    drawn_by: Annotated[Array, np.int8, MAX_CARDS]
    discarded: Annotated[Array, np.int8, MAX_KINDS]  # the discard pile, counted by kind


class Offsets:
    """Where each section of the observation starts."""

    hands: UInt16
    known: UInt16
    table: UInt16
    last_played: UInt16
    discards: UInt16
    gone: UInt16
    reshuffled: UInt16
    roles: UInt16
    hand_sizes: UInt16
    ki: UInt16
    charges: UInt16
    bids: UInt16
    question: UInt16
    unblockable: UInt16
    obliged: UInt16
    passes: UInt16
    damage: UInt16
    pile_size: UInt16
    turn: UInt16
    turns_left: UInt16


class Setup(common.Setup):
    starting_ki: Int16
    hand_limit: Int8
    explicit_calls: Bool
    recycle_paths: Bool
    outright: Bool  # F16
    first_target: Int16  # the action target:1
    first_say: Int16
    at: Offsets
    cards: Int16
    kinds: Int16
    blocks: Int16  # block cards in the deck
    kind_of_copy: Annotated[Array, np.uint8, MAX_CARDS]  # the deck, in the order of its file
    first_copy: Annotated[Array, np.uint8, MAX_KINDS + 1]
    # By kind:
    count: Annotated[Array, np.int8, MAX_KINDS]
    type: Annotated[Array, np.int8, MAX_KINDS]
    sound: Annotated[
        Array, np.int8, MAX_KINDS
    ]  # of an attack, as an index into the deck's attack sounds
    value: Annotated[Array, np.int8, MAX_KINDS]
    resolve: Annotated[Array, np.int8, MAX_KINDS]
    opportunity: Annotated[Array, np.int8, MAX_KINDS]
    trigger: Annotated[Array, np.int8, MAX_KINDS]
    blocked_by: Annotated[Array, np.int16, MAX_KINDS]  # how many of the `blocks` stop it
    lists: Annotated[
        Array, np.int8, MAX_KINDS, MAX_KINDS
    ]  # [card, attack]: whether its sound is compatible


STATE, SETUP = dtype_of(State), dtype_of(Setup)


@inlined
def zone_start(state: State, zone: int) -> int:
    start: int = np.int64(state.zone_starts[zone])  # type: ignore[assignment]
    return start


@inlined
def size_of(state: State, zone: int) -> int:
    return zone_start(state, zone + 1) - zone_start(state, zone)


@accessor
def cards_in(state: State, zone: int) -> Array:
    cards: Array = state.cards[zone_start(state, zone) : zone_start(state, zone + 1)]
    return cards


@inlined
def positions(state: State, zone: int) -> range:
    return range(zone_start(state, zone), zone_start(state, zone + 1))


@accessor
def copies_of(state: State, setup: Setup, kind: int) -> Array:
    """The part of `drawn_by` that is about one kind."""
    copies: Array = state.drawn_by[setup.first_copy[kind] : setup.first_copy[kind + 1]]
    return copies


@inlined
def last_played(state: State) -> int:
    """The top card of the table, to which every question of a fight refers."""
    return int(state.cards[zone_start(state, TABLE + 1) - 1])

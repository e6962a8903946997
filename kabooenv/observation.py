"""The observation: a row for each slot, a row for each seat, and a few entries for the table."""

import itertools
from enum import IntEnum

import numpy as np

from cardtable.jit import Array, Record, compiled, inlined, record, scratch
from cardtable.layout import BASE, DIGITS, Piece, put_all, put_number, put_row
from cardtable.seats import all_seats, left_of
from kabooenv.cards import JOKER, KIND, MAX_CARDS, NUM_KINDS, RANK, VALUE
from kabooenv.state import (
    NO_CEILING,
    NONE,
    Action,
    Question,
    knows,
    naming,
    top_discard,
)


class SlotColumn(IntEnum):
    FILLED = 0
    RANK = 1
    VALUE = 2
    KEPT = 3
    CEILING = 4
    IN_STOCK = 5
    CALLED_WITH = 6
    NAMED = 7


class HeldColumn(IntEnum):
    FILLED = 0
    RANK = 1
    VALUE = 2
    TAKEN = 3


class TopColumn(IntEnum):
    FILLED = 0
    RANK = 1
    VALUE = 2


class SeatColumn(IntEnum):
    ASKED = 0
    MOVER = 1
    CALLER = 2
    COUNTERED = 3
    YET_TO_MOVE = 4
    YET_TO_TAP = 5
    CARDS = 6


SLOT_WIDTH, SEAT_WIDTH = len(SlotColumn), len(SeatColumn)

_LOOKS = np.array([(0, 0), *zip(RANK, VALUE, strict=True)], np.int8)  # by 1 + face
_FLAGS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_NOTES = np.array(
    [(0,) * SLOT_WIDTH]
    + [
        (1, 0, 0, kept, ceiling, in_stock, called_with, 0)
        for ceiling in range(-1, NO_CEILING + 1)
        for called_with, in_stock, kept in itertools.product((0, 1), repeat=3)
    ],
    np.int8,
)

# The cards as one seat sees them, mostly as rows of those three tables. The processor works these
# out for all cards at once, which leaves only copying to do for each slot. The last row is NONE's.
_ROWS = 64
SKETCH = record(
    looks=(np.uint8, _ROWS),
    seen_by=(np.uint8, _ROWS),
    notes=(np.uint8, _ROWS),
    passed=(np.int8, (_ROWS, 2)),
    private=(np.uint8, _ROWS),  # whether the seat knows it, and `game.stock` still counts it
)


def pieces(players: int, slots: int) -> list[Piece]:
    return [
        Piece(
            "slots", (players, slots, SLOT_WIDTH), -1, JOKER, "the card in each slot", SlotColumn
        ),
        Piece("passed", (players, slots, 2), 0, 127, "ranks on which each card went untapped"),
        Piece("seen_by", (players, slots, players), 0, 1, "which seats know each slot's card"),
        Piece("seats", (players, SEAT_WIDTH), 0, slots, "each seat's part in the turn", SeatColumn),
        Piece("question", (len(Question),), 0, 1, "what is asked, one-hot", Question),
        Piece("held", (len(HeldColumn),), -1, JOKER, "the card in the mover's hand", HeldColumn),
        Piece("top", (len(TopColumn),), -1, JOKER, "the top discard", TopColumn),
        Piece("discards", (NUM_KINDS,), 0, 4, "the discard pile, as a count of each kind"),
        Piece("stock", (NUM_KINDS,), 0, 4, "unseen cards of the last shuffle, counted by kind"),
        Piece("pile_size", (1,), 0, MAX_CARDS, "cards in the draw pile"),
        Piece("fines", (players, DIGITS), 0, 127, "each seat's fines, as digits"),
        Piece("points", (players, DIGITS), -127, 127, "each seat's points so far, as digits"),
        Piece("turn", (DIGITS,), 0, 127, "turns that have ended in this round, as digits"),
        Piece("turns_left", (DIGITS,), 0, 127, "turns until the turn limit, as digits"),
        Piece("rounds_left", (1,), 0, 99, "rounds after this one"),
        Piece("auto_called", (1,), 0, 1, "whether the call was made by running out of cards"),
    ]


@compiled
def observe(game: Record, setup: Record, seat: int, reveal: bool, out: Array) -> None:
    observe_piles(game, setup, out)
    observe_slots(game, setup, seat, reveal, out)
    observe_held(game, setup, seat, reveal, out)
    observe_seats(game, setup, seat, out)
    observe_progress(game, setup, out)


@inlined
def observe_piles(game: Record, setup: Record, out: Array) -> None:
    put_all(out, setup.at.discards, game.discarded)
    put_all(out, setup.at.stock, game.stock)
    out[setup.at.pile_size] = game.pile_size
    if game.discard_size > 0:
        put_row(out, setup.at.top, (1, *looks(game, top_discard(game), True)))


@inlined
def sketch_cards(game: Record, setup: Record, seat: int, reveal: bool, sketch: Record) -> None:
    """The casts keep the arithmetic narrow, so that many cards fit in one instruction."""
    everyone, viewer, revealed = all_seats(setup), np.uint8(1 << seat), np.uint8(0xFF * reveal)
    # Times this, a set of seats is written twice in a row, with the viewer in the second byte.
    turn = np.uint16((1 + (1 << setup.players)) << 8 - seat)
    for card in range(MAX_CARDS):
        known, looks = game.seen[card] & viewer != 0, 1 + game.face[card]
        sketch.looks[card] = looks if known else looks & revealed
        sketch.private[card] = game.in_stock[card] if known else 0
        sketch.seen_by[card] = np.uint16((game.seen[card] & everyone) * turn) >> 8 & everyone
        flags = game.kept[card] + 2 * game.in_stock[card] + 4 * (game.called_with[card] > 0)
        sketch.notes[card] = 1 + 8 * (1 + game.ceiling[card]) + flags
        sketch.passed[card, 0] = game.passed[card] % BASE
        sketch.passed[card, 1] = game.passed[card] // BASE


@inlined
def observe_slots(game: Record, setup: Record, seat: int, reveal: bool, out: Array) -> None:
    """A row of `seen_by` spills zeros over what follows it, so `seats` is written after this."""
    sketch, private, count = scratch(1, SKETCH)[0], scratch(_ROWS, np.uint8), 0
    sketch_cards(game, setup, seat, reveal, sketch)
    rows, passed, seen_by = setup.at.slots, setup.at.passed, setup.at.seen_by
    players, own, row = setup.players, seat * setup.slots, 0
    for first, stop in ((own, setup.places + 0), (0, own)):
        for place in range(first, stop):
            card = game.slots[np.uintp(place)] & _ROWS - 1
            put_all(out, rows + row * SLOT_WIDTH, _NOTES[sketch.notes[card]])
            put_all(out, rows + row * SLOT_WIDTH + SlotColumn.RANK, _LOOKS[sketch.looks[card]])
            put_all(out, passed + row * 2, sketch.passed[card])
            put_all(out, seen_by + row * players, _FLAGS[sketch.seen_by[card]])
            private[np.uintp(count)] = card
            row, count = row + 1, count + sketch.private[card]
    for card in private[:count]:
        out[setup.at.stock + KIND[game.face[card]]] -= 1
    for order, named in ((1, game.first_place), (2, game.second_place)):
        if named != NONE:
            out[slot_row(setup, seat, named) + SlotColumn.NAMED] = order


@inlined
def observe_held(game: Record, setup: Record, seat: int, reveal: bool, out: Array) -> None:
    card = game.held
    if card > NONE:
        known = knows(game, seat, card)
        put_row(out, setup.at.held, (1, *looks(game, card, known | reveal), game.held_was_taken))
        out[setup.at.stock + KIND[game.face[card]]] -= known * game.in_stock[card]


@inlined
def looks(game: Record, card: int, visible: bool) -> tuple[int, int]:
    """The rank and value of a card, or zeros."""
    row = _LOOKS[np.uintp((1 + game.face[card]) & -int(visible))]  # a branch would be mispredicted
    return row[0], row[1]


@inlined
def observe_seats(game: Record, setup: Record, seat: int, out: Array) -> None:
    rows, fines, points = setup.at.seats, setup.at.fines, setup.at.points
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        roles = other == game.asked, other == game.mover, other == game.caller
        sets = (
            game.countered >> other & 1,
            game.yet_to_move >> other & 1,
            game.yet_to_tap >> other & 1,
        )
        put_row(out, rows + places * SEAT_WIDTH, (*roles, *sets, game.hand_sizes[other]))
        put_number(out, fines + places * DIGITS, game.fines[other])
        put_number(out, points + places * DIGITS, game.scores[other])


@inlined
def observe_progress(game: Record, setup: Record, out: Array) -> None:
    out[setup.at.question + game.question] = 1
    put_number(out, setup.at.turn, game.turn)
    put_number(out, setup.at.turns_left, max(0, setup.max_turns - game.turn))
    out[setup.at.rounds_left] = setup.rounds - 1 - game.round_number
    out[setup.at.auto_called] = game.auto_called


@inlined
def slot_row(setup: Record, seat: int, place: int) -> int:
    return int(setup.at.slots + (naming(setup, seat, place) - Action.SLOT) * SLOT_WIDTH)


@compiled
def mask_hidden(game: Record, setup: Record, seat: int, out: Array) -> None:
    for place in range(setup.places):
        hide_unseen(game, seat, game.slots[place], out, slot_row(setup, seat, place))
    hide_unseen(game, seat, game.held, out, setup.at.held)


@inlined
def hide_unseen(game: Record, seat: int, card: int, out: Array, at: int) -> None:
    if card != NONE and not knows(game, seat, card):
        out[at + SlotColumn.RANK] = out[at + SlotColumn.VALUE] = 0

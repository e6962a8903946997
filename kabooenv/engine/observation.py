"""The observation: a row for each slot, a row for each seat, and a few entries for the table."""

import itertools
from enum import IntEnum

import numpy as np

from cardtable.compiler import Array, Record, compiled, inlined, record, scratch
from cardtable.core.layout import BASE, DIGITS, SectionSpec, put_all, put_number, put_row
from cardtable.core.players import all_seats, left_of
from kabooenv.engine.cards import JOKER, KIND, MAX_CARDS, NUM_KINDS, RANK, VALUE
from kabooenv.engine.state import (
    NO_CEILING,
    NONE,
    Action,
    Question,
    Setup,
    State,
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
    private=(np.uint8, _ROWS),  # whether the seat knows it, and `state.stock` still counts it
)


def sections(players: int, slots: int) -> list[SectionSpec]:
    return [
        SectionSpec(
            "slots", (players, slots, SLOT_WIDTH), -1, JOKER, "the card in each slot", SlotColumn
        ),
        SectionSpec(
            "passed", (players, slots, 2), 0, 127, "ranks on which each card went untapped"
        ),
        SectionSpec(
            "seen_by", (players, slots, players), 0, 1, "which seats know each slot's card"
        ),
        SectionSpec(
            "seats", (players, SEAT_WIDTH), 0, slots, "each seat's part in the turn", SeatColumn
        ),
        SectionSpec("question", (len(Question),), 0, 1, "what is asked, one-hot", Question),
        SectionSpec(
            "held", (len(HeldColumn),), -1, JOKER, "the card in the mover's hand", HeldColumn
        ),
        SectionSpec("top", (len(TopColumn),), -1, JOKER, "the top discard", TopColumn),
        SectionSpec("discards", (NUM_KINDS,), 0, 4, "the discard pile, as a count of each kind"),
        SectionSpec(
            "stock", (NUM_KINDS,), 0, 4, "unseen cards of the last shuffle, counted by kind"
        ),
        SectionSpec("pile_size", (1,), 0, MAX_CARDS, "cards in the draw pile"),
        SectionSpec("fines", (players, DIGITS), 0, 127, "each seat's fines, as digits"),
        SectionSpec("points", (players, DIGITS), -127, 127, "each seat's points so far, as digits"),
        SectionSpec("turn", (DIGITS,), 0, 127, "turns that have ended in this round, as digits"),
        SectionSpec("turns_left", (DIGITS,), 0, 127, "turns until the turn limit, as digits"),
        SectionSpec("rounds_left", (1,), 0, 99, "rounds after this one"),
        SectionSpec("auto_called", (1,), 0, 1, "whether the call was made by running out of cards"),
    ]


@compiled
def observe(state: State, setup: Setup, seat: int, reveal: bool, out: Array) -> None:
    observe_piles(state, setup, out)
    observe_slots(state, setup, seat, reveal, out)
    observe_held(state, setup, seat, reveal, out)
    observe_seats(state, setup, seat, out)
    observe_progress(state, setup, out)


@inlined
def observe_piles(state: State, setup: Setup, out: Array) -> None:
    put_all(out, setup.at.discards, state.discarded)
    put_all(out, setup.at.stock, state.stock)
    out[setup.at.pile_size] = state.pile_size
    if state.discard_size > 0:
        put_row(out, setup.at.top, (1, *looks(state, top_discard(state), True)))


@inlined
def sketch_cards(state: State, setup: Setup, seat: int, reveal: bool, sketch: Record) -> None:
    """The casts keep the arithmetic narrow, so that many cards fit in one instruction."""
    everyone, viewer, revealed = all_seats(setup), np.uint8(1 << seat), np.uint8(0xFF * reveal)
    # Times this, a set of seats is written twice in a row, with the viewer in the second byte.
    turn = np.uint16((1 + (1 << setup.players)) << 8 - seat)
    for card in range(MAX_CARDS):
        known, looks = state.seen[card] & viewer != 0, 1 + state.face[card]
        sketch.looks[card] = looks if known else looks & revealed
        sketch.private[card] = state.in_stock[card] if known else 0
        sketch.seen_by[card] = np.uint16((state.seen[card] & everyone) * turn) >> 8 & everyone
        flags = state.kept[card] + 2 * state.in_stock[card] + 4 * (state.called_with[card] > 0)
        sketch.notes[card] = 1 + 8 * (1 + state.ceiling[card]) + flags
        sketch.passed[card, 0] = state.passed[card] % BASE
        sketch.passed[card, 1] = state.passed[card] // BASE


@inlined
def observe_slots(state: State, setup: Setup, seat: int, reveal: bool, out: Array) -> None:
    """A row of `seen_by` spills zeros over what follows it, so `seats` is written after this."""
    sketch, private, count = scratch(1, SKETCH)[0], scratch(_ROWS, np.uint8), 0
    sketch_cards(state, setup, seat, reveal, sketch)
    rows, passed, seen_by = setup.at.slots, setup.at.passed, setup.at.seen_by
    players, own, row = setup.players, seat * setup.slots, 0
    for first, stop in ((own, setup.places + 0), (0, own)):
        for place in range(first, stop):
            card = state.slots[np.uintp(place)] & _ROWS - 1
            put_all(out, rows + row * SLOT_WIDTH, _NOTES[sketch.notes[card]])
            put_all(out, rows + row * SLOT_WIDTH + SlotColumn.RANK, _LOOKS[sketch.looks[card]])
            put_all(out, passed + row * 2, sketch.passed[card])
            put_all(out, seen_by + row * players, _FLAGS[sketch.seen_by[card]])
            private[np.uintp(count)] = card
            row, count = row + 1, count + sketch.private[card]
    for card in private[:count]:
        out[setup.at.stock + KIND[state.face[card]]] -= 1
    for order, named in ((1, state.first_place), (2, state.second_place)):
        if named != NONE:
            out[slot_row(setup, seat, named) + SlotColumn.NAMED] = order


@inlined
def observe_held(state: State, setup: Setup, seat: int, reveal: bool, out: Array) -> None:
    card = state.held
    if card > NONE:
        known = knows(state, seat, card)
        put_row(out, setup.at.held, (1, *looks(state, card, known | reveal), state.held_was_taken))
        out[setup.at.stock + KIND[state.face[card]]] -= known * state.in_stock[card]


@inlined
def looks(state: State, card: int, visible: bool) -> tuple[int, int]:
    """The rank and value of a card, or zeros."""
    row = _LOOKS[np.uintp((1 + state.face[card]) & -int(visible))]  # a branch would be mispredicted
    return row[0], row[1]


@inlined
def observe_seats(state: State, setup: Setup, seat: int, out: Array) -> None:
    rows, fines, points = setup.at.seats, setup.at.fines, setup.at.points
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        put_row(out, rows + places * SEAT_WIDTH, (*roles(state, other), state.hand_sizes[other]))
        put_number(out, fines + places * DIGITS, state.fines[other])
        put_number(out, points + places * DIGITS, state.scores[other])


@inlined
def roles(state: State, seat: int) -> tuple[int, ...]:
    """The columns of `SeatColumn` before `CARDS`."""
    return (
        seat == state.asked,
        seat == state.mover,
        seat == state.caller,
        state.countered >> seat & 1,
        state.yet_to_move >> seat & 1,
        state.yet_to_tap >> seat & 1,
    )


@inlined
def observe_progress(state: State, setup: Setup, out: Array) -> None:
    out[setup.at.question + state.question] = 1
    put_number(out, setup.at.turn, state.turn)
    put_number(out, setup.at.turns_left, max(0, setup.max_turns - state.turn))
    out[setup.at.rounds_left] = setup.rounds - 1 - state.round_number
    out[setup.at.auto_called] = state.auto_called


@inlined
def slot_row(setup: Setup, seat: int, place: int) -> int:
    return int(setup.at.slots + (naming(setup, seat, place) - Action.SLOT) * SLOT_WIDTH)


@compiled
def mask_hidden(state: State, setup: Setup, seat: int, out: Array) -> None:
    for place in range(setup.places):
        hide_unseen(state, seat, state.slots[place], out, slot_row(setup, seat, place))
    hide_unseen(state, seat, state.held, out, setup.at.held)


@inlined
def hide_unseen(state: State, seat: int, card: int, out: Array, at: int) -> None:
    if card != NONE and not knows(state, seat, card):
        out[at + SlotColumn.RANK] = out[at + SlotColumn.VALUE] = 0

"""The observation: a row for each slot, a row for each seat, and a few entries for the table."""

from enum import IntEnum

import numpy as np

from cardtable.compiler import Array, compiled, inlined, scratch
from cardtable.compiler.vectors import (
    LANES,
    Vector,
    interleave,
    load,
    look_up,
    put_vector,
    store,
    vector,
)
from cardtable.core.bits import histogram, lanes
from cardtable.core.players import MAX_PLAYERS, NOBODY, all_seats, left_of
from cardtable.layout import BASE, DIGITS, SectionSpec, put_all, put_number, put_row
from kabooenv.engine.cards import JOKER, MAX_CARDS, NUM_KINDS, RANK, VALUE
from kabooenv.engine.slots import cards_at, kinds_of, places_of_rows, ranks_of, values_of
from kabooenv.engine.state import (
    NONE,
    Action,
    Question,
    Setup,
    State,
    kind_of,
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

_DIGIT_BITS = BASE.bit_length() - 1
_LOOKS = np.array([(0, 0), *zip(RANK, VALUE, strict=True)], np.int8)  # by 1 + face
# By the number of players, for each entry of `seen_by`: its row, and its column as a bit.
_ROWS, _COLUMNS = np.divmod(range(MAX_PLAYERS * LANES), np.arange(1, MAX_PLAYERS + 1)[:, None])
_ROWS, _COLUMNS = _ROWS.astype(np.uint8), (1 << _COLUMNS).astype(np.uint8)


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
def observe_slots(state: State, setup: Setup, seat: int, reveal: bool, out: Array) -> None:
    seen_of_stock = lanes() * 0
    for first in range(0, setup.places, LANES):
        places, rows = places_of_rows(setup, seat, first), setup.places - first
        cards = cards_at(state, places)
        seen, in_stock = look_up(state.seen, cards), look_up(state.in_stock, cards)
        known = seen & 1 << seat != 0
        kinds = kinds_of(state, cards, known | reveal)
        columns = (
            cards != NONE,
            ranks_of(kinds),
            values_of(kinds),
            look_up(state.kept, cards),
            look_up(state.ceiling, cards),
            in_stock,
            look_up(state.called_with, cards) > 0,
            naming_order(state, places),
        )
        put_vector(out, setup.at.slots + first * SLOT_WIDTH, rows * SLOT_WIDTH, interleave(columns))
        passed = vector(state.passed, 0, MAX_CARDS)
        digits = look_up(passed & BASE - 1, cards), look_up(passed >> _DIGIT_BITS, cards)
        put_vector(out, setup.at.passed + first * 2, rows * 2, interleave(digits))
        put_seen_by(setup, seat, seen, rows, out, setup.at.seen_by + first * setup.players)
        seen_of_stock = seen_of_stock + histogram(kinds, known & (in_stock != 0))
    put_vector(out, setup.at.stock, NUM_KINDS, vector(state.stock, 0, LANES) - seen_of_stock)


@inlined
def naming_order(state: State, places: Vector) -> Vector:
    return (places == state.first_place) + (places == state.second_place) * 2


@inlined
def put_seen_by(setup: Setup, seat: int, seen: Vector, rows: int, out: Array, at: int) -> None:
    players, seen = setup.players, seen & all_seats(setup)
    from_seat = seen >> seat | seen << (players - seat) % MAX_PLAYERS
    for first in range(0, min(rows, LANES) * players, LANES):
        row, column = (
            load(_ROWS[players - 1], first, LANES),
            load(_COLUMNS[players - 1], first, LANES),
        )
        put_vector(out, at + first, rows * players - first, look_up(from_seat, row) & column != 0)


@inlined
def observe_held(state: State, setup: Setup, seat: int, reveal: bool, out: Array) -> None:
    card = state.held
    if card > NONE:
        known = knows(state, seat, card)
        put_row(out, setup.at.held, (1, *looks(state, card, known | reveal), state.held_was_taken))
        out[setup.at.stock + kind_of(state, card)] -= known * state.in_stock[card]


@inlined
def looks(state: State, card: int, visible: bool) -> tuple[int, int]:
    """The rank and value of a card, or zeros."""
    row = _LOOKS[np.uintp((1 + state.face[card]) & -int(visible))]  # a branch would be mispredicted
    return row[0], row[1]


@inlined
def observe_seats(state: State, setup: Setup, seat: int, out: Array) -> None:
    """The last row spills a zero over the question."""
    rows, fines, points, holders = setup.at.seats, setup.at.fines, setup.at.points, roles(state)
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        store(out, rows + places * SEAT_WIDTH, holders & 1 << other != 0)
        out[np.uintp(rows + places * SEAT_WIDTH + SeatColumn.CARDS)] = state.hand_sizes[other]
        put_number(out, fines + places * DIGITS, state.fines[other])
        put_number(out, points + places * DIGITS, state.scores[other])


@inlined
def roles(state: State) -> Vector:
    """For each `SeatColumn` before `CARDS`, the seats that have that role. Then two zeros."""
    sets, caller = scratch(8, np.uint8), (state.caller != NOBODY) << (state.caller & 7)
    put_row(sets, 0, (1 << state.asked, 1 << state.mover, caller))
    put_row(sets, 3, (state.countered, state.yet_to_move, state.yet_to_tap))
    return load(sets, 0, 8)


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

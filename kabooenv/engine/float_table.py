"""What every float observation of Kaboo has: the table as it lies, with some faces shown.

Each function writes its sections from `at` on, zeros and all, and returns where the next belongs. A
vector may spill zeros over what follows it.
"""

import numpy as np

from cardtable.compiler import Array, Record, inlined, scratch
from cardtable.compiler.vectors import (
    LANES,
    Vector,
    cast,
    interleave,
    load,
    look_up,
    store,
    vector,
)
from cardtable.core.bits import histogram, lanes, one_hot
from cardtable.core.players import left_of
from cardtable.layout import EIGHTS, Layout, SectionSpec, fractions, put_floats, put_row
from kabooenv.engine.cards import BLACK_KING, KIND_RANK, KIND_VALUE, RANKS, RED_KING
from kabooenv.engine.observation import SEAT_WIDTH, SeatColumn, roles
from kabooenv.engine.slots import Rows, ranks_of, values_of
from kabooenv.engine.state import NONE, Question, Setup, State, kind_of, knows, top_discard

# A card that is hidden has zeros from `value` on.
_FACE = ("value", "matches_top", "own_twins", "other_twins", *(f"rank_{rank}" for rank in RANKS))
_SLOT = ("filled", "shown", "named_first", "named_second", *_FACE)
_HELD = ("filled", "shown", "taken", *_FACE)
_TOP = ("filled", "shown", *_FACE)
_FACE_WIDTH, _SLOT_WIDTH, _QUESTIONS = len(_FACE), len(_SLOT), len(Question)
_DIVISORS = np.array([10 if name == "value" else 1 for name in _SLOT[:8]], np.float32)
_RANK, _VALUE = np.append(KIND_RANK, 0), np.append(KIND_VALUE, 0)  # by kind, or NONE

OTHERS = LANES // 2  # see `count_shown`
_KINGS = {BLACK_KING: RED_KING, RED_KING: BLACK_KING}
_KINGS |= {OTHERS + one: OTHERS + other for one, other in _KINGS.items()}
_OTHER_KING = np.array([_KINGS.get(lane, NONE) for lane in range(LANES)], np.int8)


def sections(setup: Record) -> list[SectionSpec]:
    players, slots = int(setup.players), int(setup.slots)
    return [
        SectionSpec("slots", (players, slots, len(_SLOT)), -1, 1, "the card in each slot", _SLOT),
        SectionSpec("held", (len(_HELD),), -1, 1, "the card in the mover's hand", _HELD),
        SectionSpec("top", (len(_TOP),), -1, 1, "the top discard", _TOP),
        SectionSpec("seats", (players, len(SeatColumn)), 0, 1, "as in the raw one", SeatColumn),
        SectionSpec("fines", (players,), 0, 1, "each seat's fines, of 50"),
        SectionSpec("points", (players,), -1, 1, "each seat's points so far, of 100"),
        SectionSpec("question", (_QUESTIONS,), 0, 1, "what is asked, one-hot", Question),
        SectionSpec("pile_size", (1,), 0, 1, "the share of the deck that is in the draw pile"),
        SectionSpec("turn", (1,), 0, 1, "turns of each player in this round, of 20"),
        SectionSpec("turns_left", (1,), 0, 1, "turns of each until the limit, of 5"),
        SectionSpec("rounds_left", (1,), 0, 1, "rounds after this one, of 5"),
        SectionSpec("auto_called", (1,), 0, 1, "whether the call was made by running out of cards"),
    ]


@inlined
def count_shown(setup: Setup, rows: Rows) -> Vector:
    """The cards shown of each kind: the observer's, and from OTHERS on the others'."""
    counts = lanes() * 0
    for first in range(0, setup.places, LANES):
        kinds = load(rows.kinds, first, LANES) + (lanes() + first >= setup.slots) * OTHERS
        counts = counts + histogram(kinds, load(rows.shown, first, LANES) != 0)
    return counts


@inlined
def observe_table(
    state: State, setup: Setup, seat: int, rows: Rows, counts: Vector, reveal: bool, out: Array
) -> int:
    twins = counts + look_up(counts, vector(_OTHER_KING, 0, LANES))  # all of each kind's rank
    top = kind_of(state, top_discard(state)) if state.discard_size > 0 else NONE
    for first in range(0, setup.places, LANES):
        observe_slots(state, setup, rows, first, top, twins, out)
    is_held = state.held != NONE
    is_shown = is_held & knows(state, seat, state.held)
    held = kind_of(state, state.held) if is_shown | is_held & reveal else NONE
    at = put_floats(out, setup.places * _SLOT_WIDTH, (is_held, is_shown, state.held_was_taken))
    at = put_face(held, top, twins, out, at)
    at = put_face(top, top, twins, out, put_floats(out, at, (top != NONE, top != NONE)))
    return observe_progress(state, setup, seat, out, at)


@inlined
def observe_slots(
    state: State, setup: Setup, rows: Rows, first: int, top: int, twins: Vector, out: Array
) -> None:
    places, kinds = load(rows.places, first, LANES), load(rows.kinds, first, LANES)
    shown, is_own = load(rows.shown, first, LANES) != 0, lanes() + first < setup.slots
    columns = (
        load(rows.cards, first, LANES) != NONE,
        shown,
        places == state.first_place,
        places == state.second_place,
        values_of(kinds),
        (ranks_of(kinds) == _RANK[top]) & (kinds != NONE),
        look_up(twins, kinds) > (shown & is_own),  # a card is not its own twin
        look_up(twins, kinds + OTHERS) > (shown & ~is_own),
    )
    numbers, ranks = scratch(EIGHTS, np.int8), scratch(LANES, np.int8)
    store(ranks, 0, ranks_of(kinds))
    store(numbers, 0, interleave(columns))
    for row in range(min(setup.places - first, LANES)):
        at = (first + row) * _SLOT_WIDTH
        store(out, at, fractions(numbers, row, _DIVISORS))
        store(out, at + 8, one_hot(ranks[row] - 1))


@inlined
def put_face(kind: int, top: int, twins: Vector, out: Array, at: int) -> int:
    """Of a card that lies in no slot. Zeros for NONE."""
    is_match, lane = (_RANK[kind] == _RANK[top]) & (kind != NONE), kind % OTHERS
    put_row(out, at, (_VALUE[kind] / 10, is_match, twins[lane] > 0, twins[lane + OTHERS] > 0))
    store(out, at + 4, one_hot(_RANK[kind] - 1))
    return at + _FACE_WIDTH


@inlined
def observe_progress(state: State, setup: Setup, seat: int, out: Array, at: int) -> int:
    holders = roles(state)
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        store(out, at, cast(holders & 1 << other != 0, np.float32))
        out[np.uintp(at + SeatColumn.CARDS)] = state.hand_sizes[other] / setup.slots
        at += SEAT_WIDTH
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        put_floats(out, at + places, (state.fines[other] / 50,))
        put_floats(out, at + setup.players + places, (state.scores[other] / 100,))
    at += 2 * setup.players
    store(out, at, one_hot(state.question))
    turns, left = state.turn / setup.players, max(0, setup.max_turns - state.turn) / setup.players
    rounds = setup.rounds - 1 - state.round_number
    progress = state.pile_size / setup.cards, turns / 20, left / 5, rounds / 5, state.auto_called
    return put_floats(out, at + _QUESTIONS, progress)


def hide(layout: Layout, observations: Array, masks: Array) -> None:
    for name in ("slots", "held"):
        cards, mask = layout[name].read(observations), layout[name].read(masks)
        mask[cards[..., 0] > cards[..., 1], -_FACE_WIDTH:] = 0

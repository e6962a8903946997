"""What every float observation of Kaboo has: the table as it lies, with some faces shown.

Each function writes its sections from `at` on, and returns where the next belongs.
"""

import numpy as np

from cardtable.compiler import Array, Record, compiled, inlined, scratch
from cardtable.compiler.vectors import LANES, interleave, look_up, vector
from cardtable.core.bits import lanes, put_one_hot, tally
from cardtable.core.players import left_of
from cardtable.layout import Layout, SectionSpec, put_floats, put_fractions, put_row
from kabooenv.engine.cards import JOKER, RANKS
from kabooenv.engine.observation import SeatColumn, roles
from kabooenv.engine.slots import Rows, ranks_of, values_of
from kabooenv.engine.state import (
    NONE,
    Question,
    Setup,
    State,
    knows,
    rank_of,
    top_discard,
    value_of,
)

# A card that is hidden has zeros from `value` on.
_FACE = ("value", "matches_top", "own_twins", "other_twins", *(f"rank_{rank}" for rank in RANKS))
_SLOT = ("filled", "shown", "named_first", "named_second", *_FACE)
_HELD = ("filled", "shown", "taken", *_FACE)
_TOP = ("filled", "shown", *_FACE)
_FACE_WIDTH, _QUESTIONS = len(_FACE), len(Question)
_SLOT_WIDTH, _FIRST_RANK = len(_SLOT), _SLOT.index("rank_A")
_DIVISORS = np.array([10 if name == "value" else 1 for name in _SLOT], np.float32)
_OTHERS = JOKER + 1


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


@compiled
def observe_table(
    state: State, setup: Setup, seat: int, rows: Rows, reveal: bool, out: Array
) -> int:
    twins = scratch(LANES, np.int8)  # the cards shown of each rank: the observer's, then others'
    for first in range(0, setup.places, LANES):
        ranks, is_others = (
            ranks_of(vector(rows.kinds, first, LANES)),
            lanes() + first >= setup.slots,
        )
        tally(twins, 0, ranks + is_others * _OTHERS, vector(rows.shown, first, LANES) != 0, 1)
    top = rank_of(state, top_discard(state)) if state.discard_size > 0 else NONE
    for first in range(0, setup.places, LANES):
        observe_slots(state, setup, rows, first, top, twins, out)
    at = setup.places * _SLOT_WIDTH
    if state.held != NONE:
        is_shown = knows(state, seat, state.held)
        put_row(out, at, (1, is_shown, state.held_was_taken))
        if is_shown | reveal:
            put_face(state, state.held, top, twins, out, at + 3)
    at += 3 + _FACE_WIDTH
    if state.discard_size > 0:
        put_row(out, at, (1, 1))
        put_face(state, top_discard(state), top, twins, out, at + 2)
    return observe_progress(state, setup, seat, out, at + 2 + _FACE_WIDTH)


@inlined
def observe_slots(
    state: State, setup: Setup, rows: Rows, first: int, top: int, twins: Array, out: Array
) -> None:
    places, kinds = vector(rows.places, first, LANES), vector(rows.kinds, first, LANES)
    shown, is_own = vector(rows.shown, first, LANES) != 0, lanes() + first < setup.slots
    ranks, counts, at = ranks_of(kinds), vector(twins, 0, LANES), first * _SLOT_WIDTH
    columns = (
        vector(rows.cards, first, LANES) != NONE,
        shown,
        places == state.first_place,
        places == state.second_place,
        values_of(kinds),
        ranks == top,
        look_up(counts, ranks) > (shown & is_own),  # a card is not its own twin
        look_up(counts, ranks + _OTHERS) > (shown & ~is_own),
    )
    put_fractions(out, at, _SLOT_WIDTH, setup.places - first, interleave(columns), _DIVISORS)
    put_one_hot(out, at + _FIRST_RANK - 1, _SLOT_WIDTH, ranks)


@inlined
def put_face(state: State, card: int, top: int, twins: Array, out: Array, at: int) -> None:
    """Of a card that lies in no slot."""
    rank, value = rank_of(state, card), value_of(state, card)
    put_row(out, at, (value / 10, rank == top, twins[rank] > 0, twins[rank + _OTHERS] > 0))
    out[at + 3 + rank] = 1


@inlined
def observe_progress(state: State, setup: Setup, seat: int, out: Array, at: int) -> int:
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        at = put_floats(out, at, (*roles(state, other), state.hand_sizes[other] / setup.slots))
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        put_floats(out, at + places, (state.fines[other] / 50,))
        put_floats(out, at + setup.players + places, (state.scores[other] / 100,))
    at += 2 * setup.players
    out[at + state.question] = 1
    turns, left = state.turn / setup.players, max(0, setup.max_turns - state.turn) / setup.players
    rounds = setup.rounds - 1 - state.round_number
    progress = state.pile_size / setup.cards, turns / 20, left / 5, rounds / 5, state.auto_called
    return put_floats(out, at + _QUESTIONS, progress)


def hide(layout: Layout, observations: Array, masks: Array) -> None:
    for name in ("slots", "held"):
        cards, mask = layout[name].read(observations), layout[name].read(masks)
        mask[cards[..., 0] > cards[..., 1], -_FACE_WIDTH:] = 0

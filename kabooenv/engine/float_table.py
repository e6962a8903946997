"""What every float observation of Kaboo has: the table as it lies, with some faces shown.

Each function writes its sections from `at` on, and returns where the next belongs.
"""

from typing import Any

import numpy as np

from cardtable.compiler import Array, Record, compiled, inlined, scratch
from cardtable.core.layout import Layout, SectionSpec, put_floats, put_row
from cardtable.core.players import includes, left_of
from kabooenv.engine.cards import JOKER, RANK, RANKS, VALUE
from kabooenv.engine.observation import SeatColumn, roles
from kabooenv.engine.state import (
    NONE,
    Action,
    Question,
    Setup,
    State,
    knows,
    naming,
    rank_of,
    slots_of,
    top_discard,
)

# A card that is hidden has zeros from `value` on.
_FACE = ("value", "matches_top", "own_twins", "other_twins", *(f"rank_{rank}" for rank in RANKS))
_SLOT = ("filled", "shown", "named_first", "named_second", *_FACE)
_HELD = ("filled", "shown", "taken", *_FACE)
_TOP = ("filled", "shown", *_FACE)
_FACE_WIDTH, _QUESTIONS = len(_FACE), len(Question)
_SLOT_WIDTH, _TWINS = len(_SLOT), 2 * (JOKER + 1)
_RANKS, _VALUES = np.array([0, *RANK]), np.array([0, *VALUE / 10], np.float32)  # by `look`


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
    state: State, setup: Setup, seat: int, faces: int, reveal: bool, out: Array
) -> int:
    """`faces` is a bit mask of the cards that are shown in the slots."""
    twins = scratch(_TWINS, np.int64)  # the cards shown of each rank: the observer's, and others'
    for place in range(setup.places):
        card = state.slots[np.uintp(place)]
        if card != NONE:
            rank = _RANKS[look(state, card, includes(faces, card))]
            twins[np.uintp(2 * rank + (setup.owner[np.uintp(place)] != seat))] += rank > 0
    top, at = rank_of(state, top_discard(state)) if state.discard_size > 0 else NONE, 0
    for places in range(setup.players):
        for card in slots_of(state, setup, left_of(setup, seat, places)):
            if card != NONE:
                is_shown = includes(faces, card)
                put_row(out, at, (1, is_shown))
                own_copy = is_shown & (places == 0), is_shown & (places != 0)
                put_face(look(state, card, is_shown | reveal), top, twins, own_copy, out, at + 4)
            at += _SLOT_WIDTH
    for column, place in ((2, state.first_place), (3, state.second_place)):
        if place != NONE:
            out[(naming(setup, seat, place) - Action.SLOT) * _SLOT_WIDTH + column] = 1
    if state.held != NONE:
        is_shown = knows(state, seat, state.held)
        put_row(out, at, (1, is_shown, state.held_was_taken))
        put_face(look(state, state.held, is_shown | reveal), top, twins, (0, 0), out, at + 3)
    at += 3 + _FACE_WIDTH
    if state.discard_size > 0:
        put_row(out, at, (1, 1))
        put_face(look(state, top_discard(state), True), top, twins, (0, 0), out, at + 2)
    return observe_progress(state, setup, seat, out, at + 2 + _FACE_WIDTH)


@inlined
def look(state: State, card: int, is_visible: bool) -> Any:
    """1 + its face, or 0. Across a batch, a branch on what is visible would be mispredicted."""
    return np.uintp((1 + state.face[np.uintp(card)]) & -int(is_visible))


@inlined
def put_face(
    looks: Any, top: int, twins: Array, own_copy: tuple[int, int], out: Array, at: int
) -> None:
    """`own_copy` is what the card itself adds to each count of `twins`."""
    rank = _RANKS[looks]
    out[np.uintp(at + 3 + rank)] = 1  # with no rank, the row below writes over this
    own, others = twins[np.uintp(2 * rank)], twins[np.uintp(2 * rank + 1)]
    put_row(out, at + 1, (rank == top, own > own_copy[0], others > own_copy[1]))
    out[np.uintp(at)] = _VALUES[looks]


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

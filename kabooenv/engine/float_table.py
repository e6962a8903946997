"""What every float observation of Kaboo has: the table as it lies, with some faces shown.

Each function writes its sections from `at` on, and returns where the next belongs.
"""

import numpy as np

from cardtable.compiler import Array, Record, compiled, inlined, scratch
from cardtable.core.layout import Layout, SectionSpec, put_floats
from cardtable.core.players import includes, left_of
from kabooenv.engine.cards import JOKER, RANKS
from kabooenv.engine.observation import SeatColumn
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
_TWINS = 2 * (JOKER + 1)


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
        card = state.slots[place]
        if card != NONE and includes(faces, card):
            twins[2 * rank_of(state, card) + (setup.owner[place] != seat)] += 1
    at = 0
    for places in range(setup.players):
        first = left_of(setup, seat, places) * setup.slots
        for place in range(first, first + setup.slots):
            card = state.slots[place]
            is_shown = card != NONE and includes(faces, card)
            named = place == state.first_place, place == state.second_place
            at = put_floats(out, at, (card != NONE, is_shown, *named))
            if is_shown or (reveal and card != NONE):
                own_copy = is_shown and places == 0, is_shown and places != 0
                put_face(state, card, twins, own_copy, out, at)
            at += _FACE_WIDTH
    is_shown = state.held != NONE and knows(state, seat, state.held)
    at = put_floats(out, at, (state.held != NONE, is_shown, state.held_was_taken))
    if is_shown or (reveal and state.held != NONE):
        put_face(state, state.held, twins, (False, False), out, at)
    at = put_floats(out, at + _FACE_WIDTH, (state.discard_size > 0, state.discard_size > 0))
    if state.discard_size > 0:
        put_face(state, top_discard(state), twins, (False, False), out, at)
    return observe_progress(state, setup, seat, out, at + _FACE_WIDTH)


@compiled
def put_face(
    state: State, card: int, twins: Array, own_copy: tuple[int, int], out: Array, at: int
) -> None:
    """`own_copy` is what the card itself adds to each count of `twins`."""
    rank = rank_of(state, card)
    matches_top = state.discard_size > 0 and rank == rank_of(state, top_discard(state))
    own, others = twins[2 * rank] - own_copy[0], twins[2 * rank + 1] - own_copy[1]
    at = put_floats(out, at, (value_of(state, card) / 10, matches_top, own, others))
    out[at + rank - 1] = 1


@inlined
def observe_progress(state: State, setup: Setup, seat: int, out: Array, at: int) -> int:
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        roles = other == state.asked, other == state.mover, other == state.caller
        sets = (
            state.countered >> other & 1,
            state.yet_to_move >> other & 1,
            state.yet_to_tap >> other & 1,
        )
        at = put_floats(out, at, (*roles, *sets, state.hand_sizes[other] / setup.slots))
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

"""K20: what each seat has seen since it last answered, and the raw observation made of that.

The notes lie beside the state, so a game that is not played from memory pays nothing for them.
"""

from typing import Annotated

import numpy as np

from cardtable.compiler import Array, Record, compiled, copy_range, inlined, scratch
from cardtable.compiler.vectors import (
    LANES,
    Vector,
    interleave,
    load,
    look_up,
    put_vector,
    vector,
    where,
)
from cardtable.core.fields import dtype_of
from cardtable.core.players import EVERYONE, MAX_PLAYERS
from cardtable.core.state import MAX_OBSERVATION, is_over
from cardtable.layout import Layout, SectionSpec, fill
from kabooenv.engine import observation
from kabooenv.engine.cards import JOKER, MAX_CARDS
from kabooenv.engine.observation import SlotColumn, naming_order
from kabooenv.engine.slots import ROWS, Rows, ranks_of, read_rows, values_of
from kabooenv.engine.state import (
    NONE,
    Action,
    Question,
    Setup,
    State,
    named_place,
    naming,
    top_discard,
)

COLUMNS = ("filled", "rank", "value", "named")
_WIDTH = len(COLUMNS)
_OF_THE_PAST = ("slots", "passed", "seen_by", "discards", "stock")


class Notes:
    glimpsed: Annotated[Array, np.uint8, MAX_CARDS]  # by the seats that have not answered since
    # By seat, as of its last answer:
    shuffles: Annotated[Array, np.int16, MAX_PLAYERS]
    rounds_begun: Annotated[Array, np.int8, MAX_PLAYERS]
    origins: Annotated[Array, np.int8, MAX_PLAYERS, MAX_CARDS]  # each card's `came_from`


NOTES = dtype_of(Notes)


@compiled
def remember(state: State, setup: Setup, action: int, notes: Notes) -> None:
    """Notes an answer that is about to take effect."""
    seat, origins = state.asked, notes.origins[state.asked]
    notes.shuffles[seat], notes.rounds_begun[seat] = state.shuffles, state.round_number + 1
    fill(origins, 0)
    for place in range(setup.places):
        if state.slots[place] != NONE:
            origins[state.slots[place]] = 1 + naming(setup, seat, place) - Action.SLOT
    if state.held != NONE:
        origins[state.held] = 1 + setup.places
    put_vector(notes.glimpsed, 0, MAX_CARDS, vector(notes.glimpsed, 0, MAX_CARDS) & ~(1 << seat))
    note_glimpses(state, setup, action, notes.glimpsed)


@inlined
def note_glimpses(state: State, setup: Setup, action: int, glimpsed: Array) -> None:
    """A discard matters only once it is taken, since it has no other way into a slot."""
    question, own = state.question, 1 << state.asked
    if action == Action.TAKE:
        glimpsed[top_discard(state)] = EVERYONE
    elif action >= Action.SLOT:
        card = state.slots[named_place(state, setup, action)]
        if question in (Question.TAP, Question.TAP_AGAIN):
            glimpsed[card] = EVERYONE
        elif question in (Question.PEEK_OWN, Question.PEEK_OTHER, Question.QUEEN_OTHER):
            glimpsed[card] |= own
        elif question == Question.KING_SECOND:
            glimpsed[card] |= own
            glimpsed[state.slots[state.first_place]] |= own


@inlined
def has_answered(state: State, notes: Notes, seat: int) -> bool:
    """In this round."""
    return notes.rounds_begun[seat] == state.round_number + 1


@inlined
def recall_rows(
    state: State, setup: Setup, seat: int, reveal: bool, notes: Notes, all_known: bool, rows: Rows
) -> None:
    is_all_new = all_known or is_over(state) or not has_answered(state, notes, seat)
    read_rows(state, setup, seat, state.seen if is_all_new else notes.glimpsed, reveal, rows)


@inlined
def came_from(state: State, notes: Notes, seat: int, cards: Vector) -> Vector:
    is_same_card = vector(state.shuffle_of, 0, MAX_CARDS) <= notes.shuffles[seat]
    origins = vector(notes.origins[seat], 0, MAX_CARDS)
    return look_up(where(is_same_card & has_answered(state, notes, seat), origins, 0), cards)


def sections(setup: Record) -> list[SectionSpec]:
    players, slots = int(setup.players), int(setup.slots)
    origin = "where each slot's card was when the observer last answered"
    return [
        SectionSpec("slots", (players, slots, _WIDTH), -1, JOKER, "the card in each slot", COLUMNS),
        SectionSpec("came_from", (players, slots), 0, 1 + players * slots, origin),
        *(spec for spec in observation.sections(players, slots) if spec.name not in _OF_THE_PAST),
    ]


@compiled
def observe(
    state: State, setup: Setup, seat: int, reveal: bool, out: Array, notes: Notes, all_known: bool
) -> None:
    """What follows the slots is picked from the usual observation."""
    rows = scratch(1, ROWS)[0]
    recall_rows(state, setup, seat, reveal, notes, all_known, rows)
    for first in range(0, setup.places, LANES):
        cards, kinds = load(rows.cards, first, LANES), load(rows.kinds, first, LANES)
        named, left = naming_order(state, load(rows.places, first, LANES)), setup.places - first
        columns = cards != NONE, ranks_of(kinds), values_of(kinds), named
        put_vector(out, first * _WIDTH, left * _WIDTH, interleave(columns))
        put_vector(out, setup.places * _WIDTH + first, left, came_from(state, notes, seat, cards))
    usual = scratch(MAX_OBSERVATION, np.int8)
    observation.observe_piles(state, setup, usual)
    observation.observe_held(state, setup, seat, reveal, usual)
    observation.observe_seats(state, setup, seat, usual)
    observation.observe_progress(state, setup, usual)
    at, before_piles = setup.places * (_WIDTH + 1), setup.at.discards + 0 - setup.at.seats
    copy_range(out, at, usual, setup.at.seats, before_piles)
    copy_range(out, at + before_piles, usual, setup.at.pile_size, len(out) - at - before_piles)


def hide(layout: Layout, observations: Array, masks: Array) -> None:
    for name in ("slots", "held"):
        cards, mask = layout[name].read(observations), layout[name].read(masks)
        is_hidden = (cards[..., SlotColumn.FILLED] == 1) & (cards[..., SlotColumn.RANK] == 0)
        mask[is_hidden, SlotColumn.RANK : SlotColumn.VALUE + 1] = 0

"""Which answers each question admits."""

from cardtable.compiler import Array, compiled, inlined
from cardtable.compiler.vectors import LANES, put_vector
from cardtable.core.bits import lanes
from cardtable.core.players import NOBODY
from kabooenv.engine.scoring import may_call
from kabooenv.engine.slots import cards_at, places_of_rows
from kabooenv.engine.state import (
    NONE,
    Action,
    PutBack,
    Question,
    Setup,
    State,
    knows,
    named_place,
    naming,
    rank_of,
    top_discard,
)
from kabooenv.engine.table import can_draw


@inlined
def may_name(state: State, setup: Setup, seat: int, holder: int) -> bool:
    """K15: whether `seat` may name the slots of `holder`."""
    return not (setup.protect_caller and holder == state.caller and holder != seat)


@compiled
def others_cards(state: State, setup: Setup, seat: int) -> int:
    """How many slots of other players a seat may name."""
    count = 0
    for holder in range(setup.players):
        if holder != seat and may_name(state, setup, seat, holder):
            count += state.hand_sizes[holder]
    return count


@inlined
def mark_slots(state: State, setup: Setup, nearest: int, stop: int, mask: Array) -> None:
    """K3: marks the slots with a card, of the seats in a range of places to the left."""
    low, high = nearest * setup.slots, stop * setup.slots
    protected = NOBODY if may_name(state, setup, state.asked, state.caller) else state.caller
    for first in range(0, setup.places, LANES):
        rows, places = lanes() + first, places_of_rows(setup, state.asked, first)
        is_protected = (places >= protected * setup.slots) & (
            places < (protected + 1) * setup.slots
        )
        marks = (rows >= low) & (rows < high) & (cards_at(state, places) != NONE) & ~is_protected
        put_vector(mask, Action.SLOT + first, setup.places - first, marks)


@compiled
def mark_known_matches(state: State, setup: Setup, mask: Array) -> None:
    """K21: a tap may name only a card that the tapper knows to match."""
    mask[Action.PASS] = 1
    mark_slots(state, setup, 0, int(setup.players), mask)
    rank = rank_of(state, top_discard(state))
    for action in range(Action.SLOT.value, setup.actions):
        if mask[action]:
            card = state.slots[named_place(state, setup, action)]
            mask[action] = knows(state, state.asked, card) and rank_of(state, card) == rank


@compiled
def mark_legal(state: State, setup: Setup, mask: Array) -> None:
    question = state.question
    if question == Question.START:  # K7
        mask[Action.DRAW] = can_draw(state)
        mask[Action.TAKE] = state.discard_size > 0
        mask[Action.KABOO] = may_call(state, setup, state.asked)
        mask[Action.COUNTER] = state.caller != NOBODY
    elif question == Question.PLACE:  # K8
        mask[Action.DISCARD] = not (state.held_was_taken and setup.put_back == PutBack.NEVER)
        mark_slots(state, setup, 0, 1, mask)
    elif question == Question.KING_SWAP:  # K9
        mask[Action.SWAP] = mask[Action.PASS] = 1
    elif setup.known_taps and question in (Question.TAP, Question.TAP_AGAIN):
        mark_known_matches(state, setup, mask)
    else:  # K9 to K11
        own_only = question in (Question.PEEK_OWN, Question.QUEEN_OWN, Question.GIVE)
        others_only = question in (Question.PEEK_OTHER, Question.QUEEN_OTHER)
        mark_slots(state, setup, int(others_only), 1 if own_only else int(setup.players), mask)
        if question in (Question.JACK_SECOND, Question.QUEEN_OTHER, Question.KING_SECOND):
            mask[naming(setup, state.asked, state.first_place)] = 0
        else:
            mask[Action.PASS] = 1

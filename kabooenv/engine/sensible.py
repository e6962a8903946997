"""`actions="sensible"`: the legal actions, less those that are all but never good.

`ppo-v0` plays by this mask, so a change to it is a new version of the game.
"""

from cardtable.compiler import Array, compiled, inlined
from cardtable.compiler.vectors import LANES, Vector, bits_of, look_up, put_vector, vector
from cardtable.core.players import NOBODY
from kabooenv.engine.slots import cards_at, kinds_of, places_of_rows, ranks_of
from kabooenv.engine.state import (
    Action,
    PutBack,
    Question,
    Setup,
    State,
    rank_of,
    top_discard,
    value_of,
)

LIKELY_CEILING = 3  # under a ceiling this low, an unseen card has few ranks left to be


@compiled
def prune(state: State, setup: Setup, mask: Array, remembers: bool) -> None:
    """K20: for a player who does not remember, nothing goes on account of a face."""
    mask[Action.COUNTER] &= setup.callers_only  # K17: or else it only breaks a tie
    if state.held_was_taken and setup.put_back == PutBack.PLAIN:  # K8: a turn for nothing
        mask[Action.DISCARD] = 0
    is_tap = state.question in (Question.TAP, Question.TAP_AGAIN)
    is_peek = state.question in (Question.PEEK_OWN, Question.PEEK_OTHER)
    if not (remembers and (is_tap or is_peek)):
        return
    any_left = 0
    for first in range(0, setup.places, LANES):
        cards = cards_at(state, places_of_rows(setup, state.asked, first))
        known = look_up(state.seen, cards) & 1 << state.asked != 0
        is_sensible = may_match(state, cards, known) if is_tap else ~known
        marks = is_sensible & (vector(mask, Action.SLOT + first, LANES) != 0)
        put_vector(mask, Action.SLOT + first, LANES, marks)
        any_left |= bits_of(marks)
    if is_peek:
        mask[Action.PASS] = not any_left


@inlined
def may_match(state: State, cards: Vector, known: Vector) -> Vector:
    """A known match, a likely one, or after the call any gamble."""
    top, ceilings = top_discard(state), look_up(state.ceiling, cards)
    is_match = ranks_of(kinds_of(state, cards, known)) == rank_of(state, top)
    is_likely = (ceilings >= value_of(state, top)) & (ceilings <= LIKELY_CEILING)
    return is_match | ~known & (is_likely | (state.caller != NOBODY))

"""`actions="sensible"`: the legal actions, less those that are all but never good.

`ppo-v0` plays by this mask, so a change to it is a new version of the game.
"""

from cardtable.compiler import Array, compiled, inlined
from cardtable.core.players import NOBODY
from kabooenv.engine.state import (
    Action,
    PutBack,
    Question,
    Setup,
    State,
    knows,
    named_place,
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
    for action in range(Action.SLOT.value, len(mask)):
        if mask[action]:
            card = state.slots[named_place(state, setup, action)]
            mask[action] = may_match(state, card) if is_tap else not knows(state, state.asked, card)
            any_left |= mask[action]
    if is_peek:
        mask[Action.PASS] = not any_left


@inlined
def may_match(state: State, card: int) -> bool:
    """A known match, a likely one, or after the call any gamble."""
    top = top_discard(state)
    if knows(state, state.asked, card):
        return rank_of(state, card) == rank_of(state, top)
    return state.caller != NOBODY or value_of(state, top) <= state.ceiling[card] <= LIKELY_CEILING

"""Which answers each question admits."""

from cardtable.jit import Array, Record, compiled, inlined
from cardtable.seats import NOBODY, left_of
from kabooenv.options import PutBack
from kabooenv.scoring import may_call
from kabooenv.state import NONE, Action, Question, naming, slots_of
from kabooenv.table import can_draw


@inlined
def may_name(game: Record, setup: Record, seat: int, holder: int) -> bool:
    """K15: whether `seat` may name the slots of `holder`."""
    return not (setup.protect_caller and holder == game.caller and holder != seat)


@compiled
def others_cards(game: Record, setup: Record, seat: int) -> int:
    """How many slots of other players a seat may name."""
    count = 0
    for holder in range(setup.players):
        if holder != seat and may_name(game, setup, seat, holder):
            count += game.hand_sizes[holder]
    return count


@inlined
def mark_slots(game: Record, setup: Record, nearest: int, stop: int, mask: Array) -> None:
    """K3: marks the slots with a card, of the seats in a range of places to the left."""
    for places in range(nearest, stop):
        holder = left_of(setup, game.asked, places)
        if may_name(game, setup, game.asked, holder):
            slots, marks = slots_of(game, setup, holder), mask[Action.SLOT + places * setup.slots :]
            for slot in range(len(slots)):
                marks[slot] = slots[slot] != NONE


@compiled
def mark_legal(game: Record, setup: Record, mask: Array) -> None:
    question = game.question
    if question == Question.START:  # K7
        mask[Action.DRAW] = can_draw(game)
        mask[Action.TAKE] = game.discard_size > 0
        mask[Action.KABOO] = may_call(game, setup, game.asked)
        mask[Action.COUNTER] = game.caller != NOBODY
    elif question == Question.PLACE:  # K8
        mask[Action.DISCARD] = not (game.held_was_taken and setup.put_back == PutBack.NEVER)
        mark_slots(game, setup, 0, 1, mask)
    elif question == Question.KING_SWAP:  # K9
        mask[Action.SWAP] = mask[Action.PASS] = 1
    else:  # K9 to K11
        own_only = question in (Question.PEEK_OWN, Question.QUEEN_OWN, Question.GIVE)
        others_only = question in (Question.PEEK_OTHER, Question.QUEEN_OTHER)
        mark_slots(game, setup, int(others_only), 1 if own_only else int(setup.players), mask)
        if question in (Question.JACK_SECOND, Question.QUEEN_OTHER, Question.KING_SECOND):
            mask[naming(setup, game.asked, game.first_place)] = 0
        else:
            mask[Action.PASS] = 1

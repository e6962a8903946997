"""Which answers each question admits."""

from cardtable.jit import Array, Record, compiled, inlined
from cardtable.state import PASS
from kungfoodenv.deck import Trigger, Type
from kungfoodenv.state import FIRST_CARD, Question, cards_in, last_played


@inlined
def holds_type(game: Record, setup: Record, seat: int, card_type: int) -> bool:
    found = False
    for kind in cards_in(game, seat):
        found |= setup.type[kind] == card_type
    return found


@inlined
def may_fight(game: Record, setup: Record, seat: int) -> bool:
    """F7."""
    return holds_type(game, setup, seat, Type.START) & holds_type(game, setup, seat, Type.ATTACK)


@inlined
def type_asked(question: int) -> int:
    """The type of card that a question of a fight asks for."""
    if question == Question.START:
        return Type.START.value
    if question == Question.INTERRUPT:
        return Type.INTERRUPT.value
    return Type.BLOCK.value if question == Question.BLOCK else Type.ATTACK.value


@inlined
def answers(game: Record, setup: Record, kind: int) -> bool:
    """F8 to F12: whether a card, path cards aside, answers the question of a fight."""
    if game.question == Question.BLOCK:
        return bool((setup.type[kind] == Type.BLOCK) & (setup.lists[kind, last_played(game)] != 0))
    if game.question >= Question.FOLLOW:
        return bool(setup.lists[last_played(game), kind] != 0)
    return bool(setup.type[kind] == type_asked(game.question))


@compiled
def mark_legal(game: Record, setup: Record, mask: Array) -> None:
    question, seat = game.question, game.asked
    if question in (Question.REST, Question.DISCARD):  # F7, F14
        for kind in cards_in(game, seat):
            mask[FIRST_CARD + kind] = 1
        return
    mask[PASS] = 1
    if question == Question.BID:  # F6
        for kind in cards_in(game, seat):
            mask[FIRST_CARD + kind] = setup.type[kind] == Type.START
    elif question == Question.TURN:  # F7
        mask[setup.first_target : setup.first_say] = may_fight(game, setup, seat)
    elif question == Question.SAY:  # F9
        mask[setup.first_say :] = 1
    elif question == Question.HUMILITY:  # F12
        mark_paths(game, setup, Trigger.INTERRUPTED, mask)
    elif question == Question.ADVANTAGE:
        mark_paths(game, setup, Trigger.RESCUED, mask)
    else:
        mark_fight(game, setup, mask)


@inlined
def mark_fight(game: Record, setup: Record, mask: Array) -> None:
    """F8 to F10, and F13."""
    question, can_answer = game.question, False
    for kind in cards_in(game, game.asked):
        fits = answers(game, setup, kind)
        mask[FIRST_CARD + kind] = fits
        can_answer |= fits
    if can_answer:
        mark_paths(game, setup, type_asked(question), mask)
        optional = question in (Question.INTERRUPT, Question.BLOCK, Question.FOLLOW)
        mask[PASS] = optional and not game.obliged
    if question == Question.ANSWER:
        mark_paths(game, setup, Trigger.BLOCKED, mask)


@inlined
def mark_paths(game: Record, setup: Record, trigger: int, mask: Array) -> None:
    for kind in cards_in(game, game.asked):
        if setup.trigger[kind] == trigger:
            mask[FIRST_CARD + kind] = 1

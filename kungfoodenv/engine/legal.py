"""Which answers each question admits."""

from cardtable.compiler import Array, compiled, inlined
from cardtable.core.state import PASS
from kungfoodenv.deck.cards import Trigger, Type
from kungfoodenv.engine.state import FIRST_CARD, Question, Setup, State, cards_in, last_played


@inlined
def holds_type(state: State, setup: Setup, seat: int, card_type: int) -> bool:
    found = False
    for kind in cards_in(state, seat):
        found |= setup.type[kind] == card_type
    return found


@inlined
def may_fight(state: State, setup: Setup, seat: int) -> bool:
    """F7."""
    return holds_type(state, setup, seat, Type.START) & holds_type(state, setup, seat, Type.ATTACK)


@inlined
def type_asked(question: int) -> int:
    """The type of card that a question of a fight asks for."""
    if question == Question.START:
        return Type.START.value
    if question == Question.INTERRUPT:
        return Type.INTERRUPT.value
    return Type.BLOCK.value if question == Question.BLOCK else Type.ATTACK.value


@inlined
def answers(state: State, setup: Setup, kind: int) -> bool:
    """F8 to F12: whether a card, path cards aside, answers the question of a fight."""
    if state.question == Question.BLOCK:
        return bool((setup.type[kind] == Type.BLOCK) & (setup.lists[kind, last_played(state)] != 0))
    if state.question >= Question.FOLLOW:
        return bool(setup.lists[last_played(state), kind] != 0)
    return bool(setup.type[kind] == type_asked(state.question))


@compiled
def mark_legal(state: State, setup: Setup, mask: Array) -> None:
    question, seat = state.question, state.asked
    if question in (Question.REST, Question.DISCARD):  # F7, F14
        for kind in cards_in(state, seat):
            mask[FIRST_CARD + kind] = 1
        return
    mask[PASS] = 1
    if question == Question.BID:  # F6
        for kind in cards_in(state, seat):
            mask[FIRST_CARD + kind] = setup.type[kind] == Type.START
    elif question == Question.TURN:  # F7
        mask[setup.first_target : setup.first_say] = may_fight(state, setup, seat)
    elif question == Question.SAY:  # F9
        mask[setup.first_say :] = 1
    elif question == Question.HUMILITY:  # F12
        mark_paths(state, setup, Trigger.INTERRUPTED, mask)
    elif question == Question.ADVANTAGE:
        mark_paths(state, setup, Trigger.RESCUED, mask)
    else:
        mark_fight(state, setup, mask)


@inlined
def mark_fight(state: State, setup: Setup, mask: Array) -> None:
    """F8 to F10, and F13."""
    question, can_answer = state.question, False
    for kind in cards_in(state, state.asked):
        fits = answers(state, setup, kind)
        mask[FIRST_CARD + kind] = fits
        can_answer |= fits
    if can_answer:
        mark_paths(state, setup, type_asked(question), mask)
        optional = question in (Question.INTERRUPT, Question.BLOCK, Question.FOLLOW)
        mask[PASS] = optional and not state.obliged
    if question == Question.ANSWER:
        mark_paths(state, setup, Trigger.BLOCKED, mask)


@inlined
def mark_paths(state: State, setup: Setup, trigger: int, mask: Array) -> None:
    for kind in cards_in(state, state.asked):
        if setup.trigger[kind] == trigger:
            mask[FIRST_CARD + kind] = 1


@compiled
def prune(state: State, setup: Setup, mask: Array, remembers: bool) -> None:
    """`actions="sensible"`: a wrong call is never good (F9). `ppo-v0` plays by this mask."""
    if state.question == Question.SAY:
        mask[:] = 0
        mask[setup.first_say + setup.sound[last_played(state)]] = 1

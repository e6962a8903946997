"""What each answer does, and the course of a fight."""

from cardtable.compiler import compiled, inlined
from cardtable.core.players import left_of
from cardtable.core.state import PASS, ask
from kungfoodenv.deck.cards import Trigger, Type
from kungfoodenv.engine.state import (
    DISCARDS,
    FIRST_CARD,
    GONE,
    TABLE,
    Question,
    Setup,
    State,
    cards_in,
    last_played,
    size_of,
    zone_start,
)
from kungfoodenv.engine.table import draw, give_random_card, move, play_from_hand
from kungfoodenv.engine.turns import answer_bid, answer_discard, answer_turn, clear_up, gain_ki


@compiled
def play(state: State, setup: Setup, action: int) -> None:
    question = state.question
    if question == Question.BID:
        answer_bid(state, setup, action)
    elif question == Question.TURN:
        answer_turn(state, setup, action)
    elif question in (Question.REST, Question.DISCARD):
        answer_discard(state, setup, action)
    elif question == Question.SAY:
        answer_say(state, setup, action)
    elif question in (Question.HUMILITY, Question.ADVANTAGE):
        answer_after_interrupt(state, setup, action)
    elif action == PASS:
        decline(state, setup)
    elif setup.type[action - FIRST_CARD] == Type.PATH:
        play_path(state, setup, action - FIRST_CARD)
    else:
        play_to_table(state, setup, action - FIRST_CARD)


@inlined
def play_to_table(state: State, setup: Setup, kind: int) -> None:
    seat, card_type = state.asked, setup.type[kind]
    state.obliged = False
    if card_type == Type.BLOCK:  # F10.1
        move(state, zone_start(state, TABLE + 1) - 1, TABLE, DISCARDS)
    play_from_hand(state, seat, kind, TABLE)
    if card_type == Type.ATTACK:
        attack(state, setup, seat)
    elif card_type == Type.INTERRUPT:  # F12
        state.interrupter, state.damage, state.unblockable = seat, 0, False
        ask(state, state.attacker, Question.HUMILITY)
    else:  # F8, F10.2
        ask_to_interrupt(state, setup, state.attacker)


@inlined
def attack(state: State, setup: Setup, seat: int) -> None:
    """F9.1 and F9.2, after the change of roles of F10.4."""
    if seat != state.attacker:
        state.attacker, state.target, state.damage = seat, state.attacker, 0
    state.unblockable = state.charges[seat] > 0
    state.charges[seat] -= state.unblockable
    if setup.explicit_calls:
        state.question = Question.SAY
    else:
        ask_to_interrupt(state, setup, seat)


@inlined
def answer_say(state: State, setup: Setup, action: int) -> None:
    """F9.2."""
    if action == setup.first_say + setup.sound[last_played(state)]:
        ask_to_interrupt(state, setup, state.attacker)
    else:
        clear_up(state, setup)


@inlined
def decline(state: State, setup: Setup) -> None:
    """What `pass` does in a fight."""
    if state.question == Question.INTERRUPT:
        ask_to_interrupt(state, setup, state.asked)
    elif state.question == Question.BLOCK:
        land_attack(state, setup)
    elif state.question == Question.FOLLOW:
        resolve(state, setup)
    elif state.question == Question.ANSWER:  # F10.4
        ask(state, state.target, Question.COUNTER)
    else:  # F10.5
        clear_up(state, setup)


@compiled
def ask_to_interrupt(state: State, setup: Setup, after: int) -> None:
    """F12: asks the next bystander. With none left, the fight goes on from its last card."""
    seat = left_of(setup, after, 1)
    if seat == state.target:
        seat = left_of(setup, seat, 1)
    played = setup.type[last_played(state)]
    if seat != state.attacker:
        ask(state, seat, Question.INTERRUPT)
    elif played == Type.START:  # F8
        ask(state, state.attacker, Question.OPEN)
    elif played == Type.BLOCK:  # F10.3
        ask(state, state.attacker, Question.ANSWER)
    elif state.unblockable:
        land_attack(state, setup)
    else:  # F9.4
        ask(state, state.target, Question.BLOCK)


@inlined
def land_attack(state: State, setup: Setup) -> None:
    """F9.5."""
    state.damage += setup.value[last_played(state)]
    state.unblockable = False
    ask(state, state.attacker, Question.FOLLOW)


@inlined
def resolve(state: State, setup: Setup) -> None:
    """F11."""
    if not gain_ki(state, setup, state.target, -state.damage):
        return
    for_attacker = for_target = 0
    for kind in cards_in(state, TABLE):
        for_attacker += setup.resolve[kind]
        for_target += setup.opportunity[kind]
    draw(state, setup, state.attacker, for_attacker)
    draw(state, setup, state.target, for_target)
    clear_up(state, setup)


@inlined
def answer_after_interrupt(state: State, setup: Setup, action: int) -> None:
    """F12."""
    if action != PASS and not play_path(state, setup, action - FIRST_CARD):
        return
    if state.question == Question.HUMILITY:
        ask(state, state.target, Question.ADVANTAGE)
        return
    draw(state, setup, state.interrupter, 1)
    if size_of(state, state.attacker) > 0:
        give_random_card(state, state.attacker, state.target)
    clear_up(state, setup)


@compiled
def play_path(state: State, setup: Setup, kind: int) -> bool:
    """F13: returns whether the game goes on, since a deck may make a path card cost Ki."""
    seat = state.asked
    play_from_hand(state, seat, kind, DISCARDS if setup.recycle_paths else GONE)
    state.charges[seat] += 1
    state.obliged |= setup.trigger[kind] < Trigger.BLOCKED
    return gain_ki(state, setup, seat, setup.value[kind])

"""What each answer does, and the course of a fight."""

from cardtable.jit import Record, compiled, inlined
from cardtable.seats import left_of
from cardtable.state import PASS, ask
from kungfoodenv.deck import Trigger, Type
from kungfoodenv.state import (
    DISCARDS,
    FIRST_CARD,
    GONE,
    TABLE,
    Question,
    cards_in,
    last_played,
    size_of,
    zone_start,
)
from kungfoodenv.table import draw, give_random_card, move, play_from_hand
from kungfoodenv.turns import answer_bid, answer_discard, answer_turn, clear_up, gain_ki


@compiled
def play(game: Record, setup: Record, action: int) -> None:
    question = game.question
    if question == Question.BID:
        answer_bid(game, setup, action)
    elif question == Question.TURN:
        answer_turn(game, setup, action)
    elif question in (Question.REST, Question.DISCARD):
        answer_discard(game, setup, action)
    elif question == Question.SAY:
        answer_say(game, setup, action)
    elif question in (Question.HUMILITY, Question.ADVANTAGE):
        answer_after_interrupt(game, setup, action)
    elif action == PASS:
        decline(game, setup)
    elif setup.type[action - FIRST_CARD] == Type.PATH:
        play_path(game, setup, action - FIRST_CARD)
    else:
        play_to_table(game, setup, action - FIRST_CARD)


@inlined
def play_to_table(game: Record, setup: Record, kind: int) -> None:
    seat, card_type = game.asked, setup.type[kind]
    game.obliged = False
    if card_type == Type.BLOCK:  # F10.1
        move(game, zone_start(game, TABLE + 1) - 1, TABLE, DISCARDS)
    play_from_hand(game, seat, kind, TABLE)
    if card_type == Type.ATTACK:
        attack(game, setup, seat)
    elif card_type == Type.INTERRUPT:  # F12
        game.interrupter, game.damage, game.unblockable = seat, 0, False
        ask(game, game.attacker, Question.HUMILITY)
    else:  # F8, F10.2
        ask_to_interrupt(game, setup, game.attacker)


@inlined
def attack(game: Record, setup: Record, seat: int) -> None:
    """F9.1 and F9.2, after the change of roles of F10.4."""
    if seat != game.attacker:
        game.attacker, game.target, game.damage = seat, game.attacker, 0
    game.unblockable = game.charges[seat] > 0
    game.charges[seat] -= game.unblockable
    if setup.explicit_calls:
        game.question = Question.SAY
    else:
        ask_to_interrupt(game, setup, seat)


@inlined
def answer_say(game: Record, setup: Record, action: int) -> None:
    """F9.2."""
    if action == setup.first_say + setup.sound[last_played(game)]:
        ask_to_interrupt(game, setup, game.attacker)
    else:
        clear_up(game, setup)


@inlined
def decline(game: Record, setup: Record) -> None:
    """What `pass` does in a fight."""
    if game.question == Question.INTERRUPT:
        ask_to_interrupt(game, setup, game.asked)
    elif game.question == Question.BLOCK:
        land_attack(game, setup)
    elif game.question == Question.FOLLOW:
        resolve(game, setup)
    elif game.question == Question.ANSWER:  # F10.4
        ask(game, game.target, Question.COUNTER)
    else:  # F10.5
        clear_up(game, setup)


@compiled
def ask_to_interrupt(game: Record, setup: Record, after: int) -> None:
    """F12: asks the next bystander. With none left, the fight goes on from its last card."""
    seat = left_of(setup, after, 1)
    if seat == game.target:
        seat = left_of(setup, seat, 1)
    played = setup.type[last_played(game)]
    if seat != game.attacker:
        ask(game, seat, Question.INTERRUPT)
    elif played == Type.START:  # F8
        ask(game, game.attacker, Question.OPEN)
    elif played == Type.BLOCK:  # F10.3
        ask(game, game.attacker, Question.ANSWER)
    elif game.unblockable:
        land_attack(game, setup)
    else:  # F9.4
        ask(game, game.target, Question.BLOCK)


@inlined
def land_attack(game: Record, setup: Record) -> None:
    """F9.5."""
    game.damage += setup.value[last_played(game)]
    game.unblockable = False
    ask(game, game.attacker, Question.FOLLOW)


@inlined
def resolve(game: Record, setup: Record) -> None:
    """F11."""
    if not gain_ki(game, setup, game.target, -game.damage):
        return
    for_attacker = for_target = 0
    for kind in cards_in(game, TABLE):
        for_attacker += setup.resolve[kind]
        for_target += setup.opportunity[kind]
    draw(game, setup, game.attacker, for_attacker)
    draw(game, setup, game.target, for_target)
    clear_up(game, setup)


@inlined
def answer_after_interrupt(game: Record, setup: Record, action: int) -> None:
    """F12."""
    if action != PASS and not play_path(game, setup, action - FIRST_CARD):
        return
    if game.question == Question.HUMILITY:
        ask(game, game.target, Question.ADVANTAGE)
        return
    draw(game, setup, game.interrupter, 1)
    if size_of(game, game.attacker) > 0:
        give_random_card(game, game.attacker, game.target)
    clear_up(game, setup)


@compiled
def play_path(game: Record, setup: Record, kind: int) -> bool:
    """F13: returns whether the game goes on, since a deck may make a path card cost Ki."""
    seat = game.asked
    play_from_hand(game, seat, kind, DISCARDS if setup.recycle_paths else GONE)
    game.charges[seat] += 1
    game.obliged |= setup.trigger[kind] < Trigger.BLOCKED
    return gain_ki(game, setup, seat, setup.value[kind])

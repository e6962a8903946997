"""Bidding, resting, clearing up and the end: all of a game but its fights."""

from cardtable.chance import Seed
from cardtable.jit import Record, compiled, inlined
from cardtable.seats import NOBODY, all_seats, highest, left_of, random_seat
from cardtable.state import PASS, ask, lead
from kungfoodenv.state import DISCARDS, FIRST_CARD, Ending, Question, size_of
from kungfoodenv.table import clear_table, deal, draw, play_from_hand

REST_DRAWS = 2


@compiled
def start(game: Record, setup: Record, seed: Seed) -> None:
    """F2."""
    deal(game, setup, seed)
    for seat in range(setup.players):
        game.scores[seat] = setup.starting_ki
    game.mover = game.attacker = game.target = game.interrupter = NOBODY
    ask(game, 0, Question.BID)


@inlined
def answer_bid(game: Record, setup: Record, action: int) -> None:
    """F6."""
    if action == PASS:
        game.passes += 1
    else:
        game.passes = 0
        game.bids[game.asked] += setup.value[action - FIRST_CARD]
        play_from_hand(game, game.asked, action - FIRST_CARD, DISCARDS)
    if game.passes < setup.players:
        game.asked = left_of(setup, game.asked, 1)
    else:
        game.passes = 0
        start_turn(game, random_seat(game, highest(game.bids, all_seats(setup))))


@inlined
def start_turn(game: Record, seat: int) -> None:
    game.mover = seat
    game.attacker = game.target = game.interrupter = NOBODY
    ask(game, seat, Question.TURN)


@inlined
def answer_turn(game: Record, setup: Record, action: int) -> None:
    """F7."""
    if action != PASS:
        game.attacker = game.mover
        game.target = left_of(setup, game.mover, 1 + action - int(setup.first_target))
        game.question = Question.START
    elif size_of(game, game.mover) > 0:
        game.question = Question.REST
    else:
        finish_rest(game, setup)


@inlined
def answer_discard(game: Record, setup: Record, action: int) -> None:
    """F7 and F14."""
    play_from_hand(game, game.asked, action - FIRST_CARD, DISCARDS)
    if game.question == Question.REST:
        finish_rest(game, setup)
    else:
        clear_up(game, setup)


@inlined
def finish_rest(game: Record, setup: Record) -> None:
    draw(game, setup, game.mover, REST_DRAWS)
    clear_up(game, setup)


@compiled
def clear_up(game: Record, setup: Record) -> None:
    """F14 and F15: asks for the next discard that is due, or else ends the turn."""
    clear_table(game)
    game.damage, game.unblockable = 0, False
    for places in range(setup.players):
        seat = left_of(setup, game.mover, places)
        if size_of(game, seat) > setup.hand_limit:
            ask(game, seat, Question.DISCARD)
            return
    game.turn += 1
    if game.turn >= setup.max_turns:
        end_game(game, setup, Ending.TURN_LIMIT)
    else:
        start_turn(game, next_mover(game, setup))


@inlined
def next_mover(game: Record, setup: Record) -> int:
    """F14."""
    if game.interrupter != NOBODY:
        return left_of(setup, game.interrupter, 1)
    return left_of(setup, game.mover if game.attacker == NOBODY else game.attacker, 1)


@inlined
def gain_ki(game: Record, setup: Record, seat: int, amount: int) -> bool:
    """F15: returns whether the game goes on."""
    game.scores[seat] += amount
    if game.scores[seat] <= 0:
        end_game(game, setup, Ending.KNOCKOUT)
    return bool(game.scores[seat] > 0)


@compiled
def end_game(game: Record, setup: Record, ending: int) -> None:
    """F15."""
    game.winners = highest(game.scores, all_seats(setup))
    game.question, game.ended_by, game.scored = Question.OVER, ending, True


@compiled
def score_reward(game: Record, setup: Record, seat: int) -> float:
    return float(lead(game.scores, setup, seat) / setup.starting_ki)

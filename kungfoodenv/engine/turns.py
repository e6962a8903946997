"""Bidding, resting, clearing up and the end: all of a game but its fights."""

from cardtable.compiler import compiled, inlined
from cardtable.core.players import NOBODY, all_seats, count_seats, highest, left_of, random_seat
from cardtable.core.rng import Seed
from cardtable.core.state import PASS, ask, lead
from kungfoodenv.engine.state import DISCARDS, FIRST_CARD, Ending, Question, Setup, State, size_of
from kungfoodenv.engine.table import clear_table, deal, draw, play_from_hand

REST_DRAWS = 2


@compiled
def start(state: State, setup: Setup, seed: Seed) -> None:
    """F2."""
    deal(state, setup, seed)
    for seat in range(setup.players):
        state.scores[seat] = setup.starting_ki
    state.mover = state.attacker = state.target = state.interrupter = NOBODY
    ask(state, 0, Question.BID)


@inlined
def answer_bid(state: State, setup: Setup, action: int) -> None:
    """F6."""
    if action == PASS:
        state.passes += 1
    else:
        state.passes = 0
        state.bids[state.asked] += setup.value[action - FIRST_CARD]
        play_from_hand(state, state.asked, action - FIRST_CARD, DISCARDS)
    if state.passes < setup.players:
        state.asked = left_of(setup, state.asked, 1)
    else:
        state.passes = 0
        start_turn(state, random_seat(state, highest(state.bids, all_seats(setup))))


@inlined
def start_turn(state: State, seat: int) -> None:
    state.mover = seat
    state.attacker = state.target = state.interrupter = NOBODY
    ask(state, seat, Question.TURN)


@inlined
def answer_turn(state: State, setup: Setup, action: int) -> None:
    """F7."""
    if action != PASS:
        state.attacker = state.mover
        state.target = left_of(setup, state.mover, 1 + action - int(setup.first_target))
        state.question = Question.START
    elif size_of(state, state.mover) > 0:
        state.question = Question.REST
    else:
        finish_rest(state, setup)


@inlined
def answer_discard(state: State, setup: Setup, action: int) -> None:
    """F7 and F14."""
    play_from_hand(state, state.asked, action - FIRST_CARD, DISCARDS)
    if state.question == Question.REST:
        finish_rest(state, setup)
    else:
        clear_up(state, setup)


@inlined
def finish_rest(state: State, setup: Setup) -> None:
    draw(state, setup, state.mover, REST_DRAWS)
    clear_up(state, setup)


@compiled
def clear_up(state: State, setup: Setup) -> None:
    """F14 and F15: asks for the next discard that is due, or else ends the turn."""
    clear_table(state)
    state.damage, state.unblockable = 0, False
    for places in range(setup.players):
        seat = left_of(setup, state.mover, places)
        if size_of(state, seat) > setup.hand_limit:
            ask(state, seat, Question.DISCARD)
            return
    state.turn += 1
    if state.turn >= setup.max_turns:
        end_game(state, setup, Ending.TURN_LIMIT)
    else:
        start_turn(state, next_mover(state, setup))


@inlined
def next_mover(state: State, setup: Setup) -> int:
    """F14."""
    if state.interrupter != NOBODY:
        return left_of(setup, state.interrupter, 1)
    return left_of(setup, state.mover if state.attacker == NOBODY else state.attacker, 1)


@inlined
def gain_ki(state: State, setup: Setup, seat: int, amount: int) -> bool:
    """F15: returns whether the game goes on."""
    state.scores[seat] += amount
    if state.scores[seat] <= 0:
        end_game(state, setup, Ending.KNOCKOUT)
    return bool(state.scores[seat] > 0)


@compiled
def end_game(state: State, setup: Setup, ending: int) -> None:
    """F15 and F16."""
    leaders = highest(state.scores, all_seats(setup))
    is_outright = ending == Ending.KNOCKOUT and count_seats(leaders) == 1
    state.winners = leaders if is_outright or not setup.outright else 0
    state.question, state.ended_by, state.scored = Question.OVER, ending, True


@compiled
def score_reward(state: State, setup: Setup, seat: int) -> float:
    return float(lead(state.scores, setup, seat) / setup.starting_ki)

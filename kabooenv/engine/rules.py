"""The course of a game: what each answer does, and who is asked next."""

from cardtable.compiler import compiled, inlined
from cardtable.core.players import NOBODY, all_seats, includes, left_of, lowest, random_seat
from cardtable.core.rng import Seed
from cardtable.core.state import ask
from kabooenv.engine.cards import JACK, KING, QUEEN
from kabooenv.engine.legal import others_cards
from kabooenv.engine.scoring import score_round
from kabooenv.engine.state import (
    NONE,
    Action,
    Ending,
    PutBack,
    Question,
    Setup,
    State,
    named_place,
    owner,
    rank_of,
    slots_of,
    top_discard,
)
from kabooenv.engine.table import (
    can_draw,
    deal,
    discard,
    draw,
    exchange,
    lay,
    lift,
    note_pass,
    note_preference,
    show,
    show_to_all,
    take_discard,
)

FINE = 10


@compiled
def start(state: State, setup: Setup, seed: Seed) -> None:
    state.seed = seed
    start_round(state, setup)


@compiled
def play(state: State, setup: Setup, action: int) -> None:
    """Each answer returns whether it ended the turn."""
    if state.question == Question.START:
        turn_is_over = answer_start(state, setup, action)
    elif state.question == Question.PLACE:
        turn_is_over = answer_place(state, setup, action)
    elif state.question < Question.TAP:
        turn_is_over = answer_effect(state, setup, action)
    else:
        turn_is_over = answer_window(state, setup, action)
    if turn_is_over:
        end_turn(state, setup)


# A turn


@inlined
def answer_start(state: State, setup: Setup, action: int) -> bool:
    """K7."""
    if action == Action.KABOO:
        call(state, setup, state.mover)
        return True
    if action == Action.COUNTER:
        state.countered |= 1 << state.mover
        return True
    state.held_was_taken = action == Action.TAKE
    state.held = take_discard(state) if state.held_was_taken else draw(state)
    show(state, state.held, state.mover)
    state.question = Question.PLACE
    return False


@inlined
def answer_place(state: State, setup: Setup, action: int) -> bool:
    """K8."""
    card, was_taken = int(state.held), state.held_was_taken
    state.held, state.held_was_taken = NONE, False
    if action != Action.DISCARD:
        place = named_place(state, setup, action)
        state.kept[card] = not was_taken
        card, state.slots[place] = int(state.slots[place]), card
    note_preference(state, setup, state.mover, card)
    discard(state, card)
    if action != Action.DISCARD:
        open_window(state, setup)
    elif was_taken and setup.put_back == PutBack.PLAIN:
        return True
    else:
        offer_effect(state, setup, rank_of(state, card))
    return False


@inlined
def offer_effect(state: State, setup: Setup, rank: int) -> None:
    """K9: asks the first question of an effect, if enough slots may be named."""
    own, others = state.hand_sizes[state.mover], others_cards(state, setup, state.mover)
    if rank in (7, 8):
        state.question = Question.PEEK_OWN
    elif rank in (9, 10) and others > 0:
        state.question = Question.PEEK_OTHER
    elif rank == JACK and own + others > 1:
        state.question = Question.JACK_FIRST
    elif rank == QUEEN and others > 0:
        state.question = Question.QUEEN_OWN
    elif rank == KING and own + others > 1:
        state.question = Question.KING_FIRST
    else:
        open_window(state, setup)


@inlined
def answer_effect(state: State, setup: Setup, action: int) -> bool:
    """K9."""
    question, mover, first = state.question, state.mover, state.first_place
    if action == Action.SWAP:
        exchange(state, first, state.second_place)
    elif action != Action.PASS:
        place = named_place(state, setup, action)
        if question in (Question.JACK_FIRST, Question.QUEEN_OWN, Question.KING_FIRST):
            state.first_place = place
            state.question += 1
            return False
        if question != Question.JACK_SECOND:
            show(state, state.slots[place], mover)
        if question == Question.KING_SECOND:
            show(state, state.slots[first], mover)
            state.second_place = place
            state.question = Question.KING_SWAP
            return False
        if question in (Question.JACK_SECOND, Question.QUEEN_OTHER):
            exchange(state, first, place)
    state.first_place = state.second_place = NONE
    open_window(state, setup)
    return False


# Tapping


@compiled
def open_window(state: State, setup: Setup) -> None:
    """K10: everyone with a card is to be asked."""
    for seat in range(setup.players):
        state.yet_to_tap |= int(state.hand_sizes[seat] > 0) << seat
    ask_to_tap(state, setup)


@inlined
def ask_to_tap(state: State, setup: Setup) -> None:
    """K10: a random order is drawn one seat at a time, so that no state tells who comes next."""
    if setup.random_taps:
        seat = random_seat(state, state.yet_to_tap)
    else:
        seat = next_among(setup, state.mover, state.yet_to_tap)
    state.yet_to_tap ^= 1 << seat
    ask(state, seat, Question.TAP)


@inlined
def answer_window(state: State, setup: Setup, action: int) -> bool:
    """K10 and K11."""
    if action == Action.PASS and state.question != Question.GIVE:
        note_pass(state, state.asked)
        if state.yet_to_tap:
            ask_to_tap(state, setup)
            return False
    state.yet_to_tap = 0
    if state.question == Question.GIVE:
        goes_on = give(state, setup, action)
    else:
        goes_on = action != Action.PASS and tap(state, setup, named_place(state, setup, action))
    if goes_on and state.hand_sizes[state.asked] > 0:
        return False
    call_for_empty_hand(state, setup)
    return True


@inlined
def tap(state: State, setup: Setup, place: int) -> bool:
    """K11: shows the card, and returns whether it matches."""
    card = state.slots[place]
    show_to_all(state, card)
    if rank_of(state, card) != rank_of(state, top_discard(state)):
        penalise(state, setup, state.asked)
        return False
    discard(state, lift(state, setup, place))
    if owner(setup, place) == state.asked:
        state.question = Question.TAP_AGAIN
    else:
        state.first_place = place
        state.question = Question.GIVE
    return True


@inlined
def give(state: State, setup: Setup, action: int) -> bool:
    """K11: a card of the tapper may fill the slot that the tap emptied."""
    if action != Action.PASS:
        lay(state, setup, state.first_place, lift(state, setup, named_place(state, setup, action)))
    state.first_place = NONE
    state.question = Question.TAP_AGAIN
    return True


@inlined
def penalise(state: State, setup: Setup, seat: int) -> None:
    """K11: a card into the lowest empty slot, or else a fine."""
    if state.hand_sizes[seat] == setup.slots or not can_draw(state):
        state.fines[seat] += FINE
        return
    place = seat * setup.slots
    while state.slots[place] != NONE:
        place += 1
    lay(state, setup, place, draw(state))


# The end of a round


@inlined
def call_for_empty_hand(state: State, setup: Setup) -> None:
    """K14."""
    if state.caller != NOBODY:
        return
    for places in range(setup.players):
        seat = left_of(setup, state.mover, places)
        if state.hand_sizes[seat] == 0:
            call(state, setup, seat)
            state.auto_called = True
            return


@compiled
def call(state: State, setup: Setup, seat: int) -> None:
    """K13 and K15: notes what the call was made on, and starts the last round."""
    state.caller = seat
    state.yet_to_move = all_seats(setup) ^ (1 << seat)
    state.call_fines = state.fines[seat]
    for card in slots_of(state, setup, seat):
        if card != NONE:
            state.call_faces[state.call_size] = state.face[card]
            state.call_size += 1
            state.called_with[card] = state.call_size


@inlined
def end_turn(state: State, setup: Setup) -> None:
    """K15 and K16."""
    state.turn += 1
    seat = int(state.mover)
    if state.caller == NOBODY and state.turn < setup.max_turns:
        start_turn(state, left_of(setup, seat, 1))
        return
    while state.yet_to_move:
        seat = next_among(setup, seat, state.yet_to_move)
        state.yet_to_move ^= 1 << seat
        if state.hand_sizes[seat] > 0:
            start_turn(state, seat)
            return
    end_round(state, setup)


@compiled
def end_round(state: State, setup: Setup) -> None:
    """K18 and K19."""
    winners = score_round(state, setup)
    if state.round_number + 1 < setup.rounds:
        state.round_number += 1
        start_round(state, setup)
        return
    for card in state.slots[: setup.places]:
        if card != NONE:
            show_to_all(state, card)
    state.winners = winners if setup.rounds == 1 else lowest(state.scores, all_seats(setup))
    state.question = Question.OVER
    if state.caller == NOBODY:
        state.ended_by = Ending.TURN_LIMIT
    else:
        state.ended_by = Ending.AUTO_KABOO if state.auto_called else Ending.KABOO


@compiled
def start_round(state: State, setup: Setup) -> None:
    """K19."""
    deal(state, setup)
    start_turn(state, state.round_number % setup.players)


@inlined
def start_turn(state: State, seat: int) -> None:
    state.mover = seat
    ask(state, seat, Question.START)


@inlined
def next_among(setup: Setup, seat: int, seats: int) -> int:
    """The first of a set of seats, going left from the left of `seat`."""
    following = left_of(setup, seat, 1)
    while not includes(seats, following):
        following = left_of(setup, following, 1)
    return following

"""The course of a game: what each answer does, and who is asked next."""

from cardtable.chance import Seed
from cardtable.jit import Record, compiled, inlined
from cardtable.seats import NOBODY, all_seats, includes, left_of, lowest, random_seat
from cardtable.state import ask
from kabooenv.cards import JACK, KING, QUEEN
from kabooenv.legal import others_cards
from kabooenv.options import PutBack
from kabooenv.scoring import score_round
from kabooenv.state import (
    NONE,
    Action,
    Ending,
    Question,
    named_place,
    owner,
    rank_of,
    slots_of,
    top_discard,
)
from kabooenv.table import (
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
def start(game: Record, setup: Record, seed: Seed) -> None:
    game.seed = seed
    start_round(game, setup)


@compiled
def play(game: Record, setup: Record, action: int) -> None:
    """Each answer returns whether it ended the turn."""
    if game.question == Question.START:
        turn_is_over = answer_start(game, setup, action)
    elif game.question == Question.PLACE:
        turn_is_over = answer_place(game, setup, action)
    elif game.question < Question.TAP:
        turn_is_over = answer_effect(game, setup, action)
    else:
        turn_is_over = answer_window(game, setup, action)
    if turn_is_over:
        end_turn(game, setup)


# A turn


@inlined
def answer_start(game: Record, setup: Record, action: int) -> bool:
    """K7."""
    if action == Action.KABOO:
        call(game, setup, game.mover)
        return True
    if action == Action.COUNTER:
        game.countered |= 1 << game.mover
        return True
    game.held_was_taken = action == Action.TAKE
    game.held = take_discard(game) if game.held_was_taken else draw(game)
    show(game, game.held, game.mover)
    game.question = Question.PLACE
    return False


@inlined
def answer_place(game: Record, setup: Record, action: int) -> bool:
    """K8."""
    card, was_taken = int(game.held), game.held_was_taken
    game.held, game.held_was_taken = NONE, False
    if action != Action.DISCARD:
        place = named_place(game, setup, action)
        game.kept[card] = not was_taken
        card, game.slots[place] = int(game.slots[place]), card
    note_preference(game, setup, game.mover, card)
    discard(game, card)
    if action != Action.DISCARD:
        open_window(game, setup)
    elif was_taken and setup.put_back == PutBack.PLAIN:
        return True
    else:
        offer_effect(game, setup, rank_of(game, card))
    return False


@inlined
def offer_effect(game: Record, setup: Record, rank: int) -> None:
    """K9: asks the first question of an effect, if enough slots may be named."""
    own, others = game.hand_sizes[game.mover], others_cards(game, setup, game.mover)
    if rank in (7, 8):
        game.question = Question.PEEK_OWN
    elif rank in (9, 10) and others > 0:
        game.question = Question.PEEK_OTHER
    elif rank == JACK and own + others > 1:
        game.question = Question.JACK_FIRST
    elif rank == QUEEN and others > 0:
        game.question = Question.QUEEN_OWN
    elif rank == KING and own + others > 1:
        game.question = Question.KING_FIRST
    else:
        open_window(game, setup)


@inlined
def answer_effect(game: Record, setup: Record, action: int) -> bool:
    """K9."""
    question, mover, first = game.question, game.mover, game.first_place
    if action == Action.SWAP:
        exchange(game, first, game.second_place)
    elif action != Action.PASS:
        place = named_place(game, setup, action)
        if question in (Question.JACK_FIRST, Question.QUEEN_OWN, Question.KING_FIRST):
            game.first_place = place
            game.question += 1
            return False
        if question != Question.JACK_SECOND:
            show(game, game.slots[place], mover)
        if question == Question.KING_SECOND:
            show(game, game.slots[first], mover)
            game.second_place = place
            game.question = Question.KING_SWAP
            return False
        if question in (Question.JACK_SECOND, Question.QUEEN_OTHER):
            exchange(game, first, place)
    game.first_place = game.second_place = NONE
    open_window(game, setup)
    return False


# Tapping


@compiled
def open_window(game: Record, setup: Record) -> None:
    """K10: everyone with a card is to be asked."""
    for seat in range(setup.players):
        game.yet_to_tap |= int(game.hand_sizes[seat] > 0) << seat
    ask_to_tap(game, setup)


@inlined
def ask_to_tap(game: Record, setup: Record) -> None:
    """K10: a random order is drawn one seat at a time, so that no state tells who comes next."""
    if setup.random_taps:
        seat = random_seat(game, game.yet_to_tap)
    else:
        seat = next_among(setup, game.mover, game.yet_to_tap)
    game.yet_to_tap ^= 1 << seat
    ask(game, seat, Question.TAP)


@inlined
def answer_window(game: Record, setup: Record, action: int) -> bool:
    """K10 and K11."""
    if action == Action.PASS and game.question != Question.GIVE:
        note_pass(game, game.asked)
        if game.yet_to_tap:
            ask_to_tap(game, setup)
            return False
    game.yet_to_tap = 0
    if game.question == Question.GIVE:
        goes_on = give(game, setup, action)
    else:
        goes_on = action != Action.PASS and tap(game, setup, named_place(game, setup, action))
    if goes_on and game.hand_sizes[game.asked] > 0:
        return False
    call_for_empty_hand(game, setup)
    return True


@inlined
def tap(game: Record, setup: Record, place: int) -> bool:
    """K11: shows the card, and returns whether it matches."""
    card = game.slots[place]
    show_to_all(game, card)
    if rank_of(game, card) != rank_of(game, top_discard(game)):
        penalise(game, setup, game.asked)
        return False
    discard(game, lift(game, setup, place))
    if owner(setup, place) == game.asked:
        game.question = Question.TAP_AGAIN
    else:
        game.first_place = place
        game.question = Question.GIVE
    return True


@inlined
def give(game: Record, setup: Record, action: int) -> bool:
    """K11: a card of the tapper may fill the slot that the tap emptied."""
    if action != Action.PASS:
        lay(game, setup, game.first_place, lift(game, setup, named_place(game, setup, action)))
    game.first_place = NONE
    game.question = Question.TAP_AGAIN
    return True


@inlined
def penalise(game: Record, setup: Record, seat: int) -> None:
    """K11: a card into the lowest empty slot, or else a fine."""
    if game.hand_sizes[seat] == setup.slots or not can_draw(game):
        game.fines[seat] += FINE
        return
    place = seat * setup.slots
    while game.slots[place] != NONE:
        place += 1
    lay(game, setup, place, draw(game))


# The end of a round


@inlined
def call_for_empty_hand(game: Record, setup: Record) -> None:
    """K14."""
    if game.caller != NOBODY:
        return
    for places in range(setup.players):
        seat = left_of(setup, game.mover, places)
        if game.hand_sizes[seat] == 0:
            call(game, setup, seat)
            game.auto_called = True
            return


@compiled
def call(game: Record, setup: Record, seat: int) -> None:
    """K13 and K15: notes what the call was made on, and starts the last round."""
    game.caller = seat
    game.yet_to_move = all_seats(setup) ^ (1 << seat)
    game.call_fines = game.fines[seat]
    for card in slots_of(game, setup, seat):
        if card != NONE:
            game.call_faces[game.call_size] = game.face[card]
            game.call_size += 1
            game.called_with[card] = game.call_size


@inlined
def end_turn(game: Record, setup: Record) -> None:
    """K15 and K16."""
    game.turn += 1
    seat = int(game.mover)
    if game.caller == NOBODY and game.turn < setup.max_turns:
        start_turn(game, left_of(setup, seat, 1))
        return
    while game.yet_to_move:
        seat = next_among(setup, seat, game.yet_to_move)
        game.yet_to_move ^= 1 << seat
        if game.hand_sizes[seat] > 0:
            start_turn(game, seat)
            return
    end_round(game, setup)


@compiled
def end_round(game: Record, setup: Record) -> None:
    """K18 and K19."""
    winners = score_round(game, setup)
    if game.round_number + 1 < setup.rounds:
        game.round_number += 1
        start_round(game, setup)
        return
    for card in game.slots[: setup.places]:
        if card != NONE:
            show_to_all(game, card)
    game.winners = winners if setup.rounds == 1 else lowest(game.scores, all_seats(setup))
    game.question = Question.OVER
    if game.caller == NOBODY:
        game.ended_by = Ending.TURN_LIMIT
    else:
        game.ended_by = Ending.AUTO_KABOO if game.auto_called else Ending.KABOO


@compiled
def start_round(game: Record, setup: Record) -> None:
    """K19."""
    deal(game, setup)
    start_turn(game, game.round_number % setup.players)


@inlined
def start_turn(game: Record, seat: int) -> None:
    game.mover = seat
    ask(game, seat, Question.START)


@inlined
def next_among(setup: Record, seat: int, seats: int) -> int:
    """The first of a set of seats, going left from the left of `seat`."""
    following = left_of(setup, seat, 1)
    while not includes(seats, following):
        following = left_of(setup, following, 1)
    return following

"""Moving cards about the table, and keeping track of who has seen them."""

import numpy as np

from cardtable.chance import derive, shuffle
from cardtable.jit import Array, Record, compiled, inlined
from cardtable.kernels import fill
from cardtable.seats import EVERYONE, NOBODY
from kabooenv.cards import KIND, MAX_CARDS
from kabooenv.state import (
    HAND_SIZE,
    NO_CEILING,
    NONE,
    knows,
    owner,
    rank_of,
    slots_of,
    top_discard,
    value_of,
)


@compiled
def deal(game: Record, setup: Record) -> None:
    """K4: a new shuffle, which depends on the seed and the round alone."""
    fill(game.stock, 0)
    for card in range(setup.cards):
        game.face[card] = card
        game.stock[KIND[card]] += 1
        game.shuffle_of[card] = 0
        forget(game, card)
    game.rng = derive(game.seed, game.round_number)
    shuffle(game, game.face[: setup.cards])

    fill(game.slots, NONE)
    for seat in range(setup.players):
        for slot in range(HAND_SIZE):
            card = HAND_SIZE * seat + slot
            game.slots[seat * setup.slots + slot] = card
            if slot >= HAND_SIZE // 2:
                show(game, card, seat)
        game.hand_sizes[seat] = HAND_SIZE
        game.fines[seat] = 0
    game.pile_size = setup.cards - HAND_SIZE * setup.players
    for depth in range(game.pile_size):
        game.pile[depth] = setup.cards - 1 - depth

    fill(game.discarded, 0)
    game.discard_size = game.shuffles = game.turn = game.call_size = 0
    game.countered = game.yet_to_move = 0
    game.held = game.first_place = game.second_place = NONE
    game.caller, game.auto_called = NOBODY, False


@compiled
def stack(game: Record, setup: Record, deck: Array) -> None:
    for card in range(setup.cards):
        game.face[card] = deck[card]


@inlined
def show(game: Record, card: int, seat: int) -> None:
    """K5: knowledge belongs to the card, so it follows the card from slot to slot."""
    game.seen[card] |= 1 << seat


@inlined
def show_to_all(game: Record, card: int) -> None:
    game.stock[KIND[game.face[card]]] -= game.in_stock[card]
    game.seen[card], game.in_stock[card] = EVERYONE, False


@inlined
def forget(game: Record, card: int) -> None:
    game.seen[card] = game.called_with[card] = game.passed[card] = 0
    game.kept[card], game.in_stock[card] = False, True
    game.ceiling[card] = NO_CEILING


@inlined
def can_draw(game: Record) -> bool:
    """K6."""
    return bool(game.pile_size > 0 or game.discard_size > 1)


@inlined
def draw(game: Record) -> int:
    if game.pile_size == 0:
        reshuffle(game)
    game.pile_size -= 1
    return int(game.pile[game.pile_size])


@compiled
def reshuffle(game: Record) -> None:
    """K6: all discards but the top become the draw pile. The faces are shuffled, not the cards."""
    size = game.discard_size - 1
    game.shuffles += 1
    fill(game.in_stock, False)
    fill(game.stock, 0)
    for depth in range(size):
        face = game.face[game.discards[depth]]
        game.stock[KIND[face]] += 1
        game.discarded[KIND[face]] -= 1
        game.pile[depth] = face
    shuffle(game, game.pile[:size])
    for depth in range(size):
        card = game.discards[depth]
        game.face[card] = game.pile[depth]
        game.pile[depth] = card
        game.shuffle_of[card] = game.shuffles
        forget(game, card)
    game.discards[0] = game.discards[size]
    game.pile_size, game.discard_size = size, 1


@inlined
def discard(game: Record, card: int) -> None:
    show_to_all(game, card)
    game.discards[game.discard_size] = card
    game.discard_size += 1
    game.discarded[KIND[game.face[card]]] += 1


@inlined
def take_discard(game: Record) -> int:
    game.discard_size -= 1
    card = int(game.discards[game.discard_size])
    game.discarded[KIND[game.face[card]]] -= 1
    game.passed[card] = 0  # nobody could tap it where it lay
    return card


@inlined
def lay(game: Record, setup: Record, place: int, card: int) -> None:
    """Puts a card into an empty slot."""
    game.slots[place] = card
    game.hand_sizes[owner(setup, place)] += 1


@inlined
def lift(game: Record, setup: Record, place: int) -> int:
    """Takes the card out of a slot."""
    card = int(game.slots[place])
    game.slots[place] = NONE
    game.hand_sizes[owner(setup, place)] -= 1
    return card


@inlined
def exchange(game: Record, one: int, other: int) -> None:
    game.slots[one], game.slots[other] = game.slots[other], game.slots[one]


@compiled
def note_preference(game: Record, setup: Record, seat: int, thrown: int) -> None:
    """Notes for the table that a player let go of a card, and kept others that they know."""
    if knows(game, seat, thrown):
        value = value_of(game, thrown)
        for card in slots_of(game, setup, seat):
            if card != NONE and knows(game, seat, card):
                game.ceiling[card] = min(game.ceiling[card], value)


@inlined
def note_pass(game: Record, seat: int) -> None:
    """Notes for the table that a player tapped none of the cards that they know."""
    rank, player = 1 << rank_of(game, top_discard(game)) - 1, np.uint8(1 << seat)
    for card in range(MAX_CARDS):
        game.passed[card] |= rank if game.seen[card] & player else 0

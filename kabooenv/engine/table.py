"""Moving cards about the table, and keeping track of who has seen them."""

from cardtable.compiler import Array, compiled, inlined
from cardtable.compiler.vectors import put_vector, vector, where
from cardtable.core.players import EVERYONE, NOBODY
from cardtable.core.rng import fold_in, shuffle
from cardtable.layout import fill, put_all
from kabooenv.engine.cards import KIND, MAX_CARDS
from kabooenv.engine.state import (
    NO_CEILING,
    NONE,
    Setup,
    State,
    kind_of,
    knows,
    owner,
    rank_of,
    slots_of,
    top_discard,
    value_of,
)


@compiled
def deal(state: State, setup: Setup) -> None:
    """K4: a new shuffle, which depends on the seed and the round alone."""
    put_all(state.stock, 0, setup.copies)
    for card in range(setup.cards):
        state.face[card] = setup.faces[card]
        state.shuffle_of[card] = 0
        forget(state, card)
    state.rng = fold_in(state.seed, state.round_number)
    shuffle(state, state.face[: setup.cards])

    fill(state.slots, NONE)
    for seat in range(setup.players):
        for slot in range(setup.hand_size):
            card = setup.hand_size * seat + slot
            state.slots[seat * setup.slots + slot] = card
            if slot >= setup.hand_size - setup.hand_size // 2:
                show(state, card, seat)
        state.hand_sizes[seat] = setup.hand_size
        state.fines[seat] = 0
    state.pile_size = setup.cards - setup.hand_size * setup.players
    for depth in range(state.pile_size):
        state.pile[depth] = setup.cards - 1 - depth

    fill(state.discarded, 0)
    state.discard_size = state.shuffles = state.turn = state.call_size = 0
    state.countered = state.yet_to_move = 0
    state.held = state.first_place = state.second_place = NONE
    state.caller, state.auto_called = NOBODY, False


@compiled
def stack(state: State, setup: Setup, deck: Array) -> None:
    for card in range(setup.cards):
        state.face[card] = deck[card]


@inlined
def show(state: State, card: int, seat: int) -> None:
    """K5: knowledge belongs to the card, so it follows the card from slot to slot."""
    state.seen[card] |= 1 << seat


@inlined
def show_to_all(state: State, card: int) -> None:
    state.stock[kind_of(state, card)] -= state.in_stock[card]
    state.seen[card], state.in_stock[card] = EVERYONE, False


@inlined
def forget(state: State, card: int) -> None:
    state.seen[card] = state.called_with[card] = state.passed[card] = 0
    state.kept[card], state.in_stock[card] = False, True
    state.ceiling[card] = NO_CEILING


@inlined
def can_draw(state: State) -> bool:
    """K6."""
    return bool(state.pile_size > 0 or state.discard_size > 1)


@inlined
def draw(state: State) -> int:
    if state.pile_size == 0:
        reshuffle(state)
    state.pile_size -= 1
    return int(state.pile[state.pile_size])


@compiled
def reshuffle(state: State) -> None:
    """K6: all discards but the top become the draw pile. The faces are shuffled, not the cards."""
    size = state.discard_size - 1
    state.shuffles += 1
    fill(state.in_stock, False)
    fill(state.stock, 0)
    for depth in range(size):
        face = state.face[state.discards[depth]]
        state.stock[KIND[face]] += 1
        state.discarded[KIND[face]] -= 1
        state.pile[depth] = face
    shuffle(state, state.pile[:size])
    for depth in range(size):
        card = state.discards[depth]
        state.face[card] = state.pile[depth]
        state.pile[depth] = card
        state.shuffle_of[card] = state.shuffles
        forget(state, card)
    state.discards[0] = state.discards[size]
    state.pile_size, state.discard_size = size, 1


@inlined
def discard(state: State, card: int) -> None:
    show_to_all(state, card)
    state.discards[state.discard_size] = card
    state.discard_size += 1
    state.discarded[kind_of(state, card)] += 1


@inlined
def take_discard(state: State) -> int:
    state.discard_size -= 1
    card = int(state.discards[state.discard_size])
    state.discarded[kind_of(state, card)] -= 1
    state.passed[card] = 0  # nobody could tap it where it lay
    return card


@inlined
def lay(state: State, setup: Setup, place: int, card: int) -> None:
    """Puts a card into an empty slot."""
    state.slots[place] = card
    state.hand_sizes[owner(setup, place)] += 1


@inlined
def lift(state: State, setup: Setup, place: int) -> int:
    """Takes the card out of a slot."""
    card = int(state.slots[place])
    state.slots[place] = NONE
    state.hand_sizes[owner(setup, place)] -= 1
    return card


@inlined
def exchange(state: State, one: int, other: int) -> None:
    state.slots[one], state.slots[other] = state.slots[other], state.slots[one]


@compiled
def note_preference(state: State, setup: Setup, seat: int, thrown: int) -> None:
    """Notes for the table that a player let go of a card, and kept others that they know."""
    if knows(state, seat, thrown):
        value = value_of(state, thrown)
        for card in slots_of(state, setup, seat):
            if card != NONE and knows(state, seat, card):
                state.ceiling[card] = min(state.ceiling[card], value)


@inlined
def note_pass(state: State, seat: int) -> None:
    """Notes for the table that a player tapped none of the cards that they know."""
    rank, passed = 1 << rank_of(state, top_discard(state)) - 1, vector(state.passed, 0, MAX_CARDS)
    known = vector(state.seen, 0, MAX_CARDS) & 1 << seat != 0
    put_vector(state.passed, 0, MAX_CARDS, where(known, passed | rank, passed))

"""Dealing again all that one seat does not know.

Only faces change. A face stays among the cards of its own shuffle, since everyone saw which faces
went into each.
"""

import numpy as np

from cardtable.compiler import Array, compiled, inlined, scratch
from cardtable.core.rng import Seed, fold_in, next_seed, randint, shuffle
from kabooenv.engine.cards import MAX_CARDS
from kabooenv.engine.scoring import call_excess
from kabooenv.engine.state import Setup, State, knows

# A uniform draw of the caller's hand is tried this often. It is exact, but can take for ever.
REJECTION_TRIES = 64
WALK_STEPS = 48  # for each hidden card of the call, between two looks at the total


@compiled
def redeal(state: State, setup: Setup, seat: int, seed: Seed) -> None:
    state.rng = fold_in(seed, 0)
    state.seed = next_seed(state)
    cards = scratch(MAX_CARDS, np.int64)
    hidden = cards[: list_hidden(state, setup, seat, cards)]
    shuffle_faces(state, hidden)
    if not setup.claims and call_excess(state, setup) > 0:
        make_call_true(state, setup, hidden)


@compiled
def list_hidden(state: State, setup: Setup, seat: int, cards: Array) -> int:
    """Lists the cards that a seat has not seen, those of one shuffle side by side."""
    count = 0
    for card in range(setup.cards):
        if not knows(state, seat, card):
            at = count
            while at > 0 and state.shuffle_of[cards[at - 1]] > state.shuffle_of[card]:
                cards[at] = cards[at - 1]
                at -= 1
            cards[at] = card
            count += 1
    return count


@inlined
def shuffle_around(state: State, hidden: Array, at: int) -> tuple[int, int]:
    """The range of `hidden` that is of the same shuffle as `hidden[at]`."""
    first, stop, number = 0, len(hidden), state.shuffle_of[hidden[at]]
    while state.shuffle_of[hidden[first]] != number:
        first += 1
    while state.shuffle_of[hidden[stop - 1]] != number:
        stop -= 1
    return first, stop


@compiled
def shuffle_faces(state: State, hidden: Array) -> None:
    faces = scratch(MAX_CARDS, np.int64)
    stop = 0
    while stop < len(hidden):
        first, stop = shuffle_around(state, hidden, stop)
        present = count = 0
        for card in hidden[first:stop]:
            present |= 1 << state.face[card]
        # In order of face, so that the result owes nothing to where they truly lie.
        for face in range(MAX_CARDS):
            faces[count] = face
            count += present >> face & 1
        shuffle(state, faces[:count])
        for at in range(count):
            set_face(state, hidden[first + at], faces[at])


@inlined
def set_face(state: State, card: int, face: int) -> None:
    state.face[card] = face
    if state.called_with[card]:
        state.call_faces[state.called_with[card] - 1] = face


@inlined
def swap_faces(state: State, one: int, other: int) -> None:
    face = state.face[one]
    set_face(state, one, state.face[other])
    set_face(state, other, face)


@compiled
def make_call_true(state: State, setup: Setup, hidden: Array) -> None:
    """K13: a "known" call was made on a low total, so draws the hidden part of that hand again."""
    indices = scratch(MAX_CARDS, np.int64)
    count = 0
    for at in range(len(hidden)):
        if state.called_with[hidden[at]]:
            indices[count] = at
            count += 1
    for _ in range(REJECTION_TRIES):
        for at in indices[:count]:
            swap_faces(state, hidden[at], random_partner(state, hidden, at, earlier_calls=False))
        if call_excess(state, setup) == 0:
            return
    walk_to_low_total(state, setup, hidden, indices[:count])


@inlined
def random_partner(state: State, hidden: Array, at: int, earlier_calls: bool) -> int:
    """A hidden card of the same shuffle. Without `earlier_calls` it is a Fisher-Yates step."""
    first, stop = shuffle_around(state, hidden, at)
    while True:
        other = first + randint(state, stop - first)
        if earlier_calls or other >= at or not state.called_with[hidden[other]]:
            return int(hidden[other])


@compiled
def walk_to_low_total(state: State, setup: Setup, hidden: Array, called: Array) -> None:
    """A Metropolis walk in which all low hands are equally likely, and others much less so.

    It can go uphill, so it reaches a low hand whenever there is one, and the true hand is one.
    """
    excess = call_excess(state, setup)
    while excess > 0:
        for _ in range(WALK_STEPS * len(called)):
            at = called[randint(state, len(called))]
            card, partner = hidden[at], random_partner(state, hidden, at, earlier_calls=True)
            swap_faces(state, card, partner)
            rise = call_excess(state, setup) - excess
            if rise <= 0 or randint(state, 1 << min(2 * rise, 8)) == 0:
                excess += rise
            else:
                swap_faces(state, card, partner)

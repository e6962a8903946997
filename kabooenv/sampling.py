"""Dealing again all that one seat does not know.

Only faces change. A face stays among the cards of its own shuffle, since everyone saw which faces
went into each.
"""

import numpy as np

from cardtable.chance import Seed, below, derive, next_seed, shuffle
from cardtable.jit import Array, Record, compiled, inlined, scratch
from kabooenv.cards import MAX_CARDS
from kabooenv.scoring import call_excess
from kabooenv.state import knows

# A uniform draw of the caller's hand is tried this often. It is exact, but can take for ever.
REJECTION_TRIES = 64
WALK_STEPS = 48  # for each hidden card of the call, between two looks at the total


@compiled
def redeal(game: Record, setup: Record, seat: int, seed: Seed) -> None:
    game.rng = derive(seed, 0)
    game.seed = next_seed(game)
    cards = scratch(MAX_CARDS, np.int64)
    hidden = cards[: list_hidden(game, setup, seat, cards)]
    shuffle_faces(game, hidden)
    if not setup.claims and call_excess(game, setup) > 0:
        make_call_true(game, setup, hidden)


@compiled
def list_hidden(game: Record, setup: Record, seat: int, cards: Array) -> int:
    """Lists the cards that a seat has not seen, those of one shuffle side by side."""
    count = 0
    for card in range(setup.cards):
        if not knows(game, seat, card):
            at = count
            while at > 0 and game.shuffle_of[cards[at - 1]] > game.shuffle_of[card]:
                cards[at] = cards[at - 1]
                at -= 1
            cards[at] = card
            count += 1
    return count


@inlined
def shuffle_around(game: Record, hidden: Array, at: int) -> tuple[int, int]:
    """The range of `hidden` that is of the same shuffle as `hidden[at]`."""
    first, stop, number = 0, len(hidden), game.shuffle_of[hidden[at]]
    while game.shuffle_of[hidden[first]] != number:
        first += 1
    while game.shuffle_of[hidden[stop - 1]] != number:
        stop -= 1
    return first, stop


@compiled
def shuffle_faces(game: Record, hidden: Array) -> None:
    faces = scratch(MAX_CARDS, np.int64)
    stop = 0
    while stop < len(hidden):
        first, stop = shuffle_around(game, hidden, stop)
        present = count = 0
        for card in hidden[first:stop]:
            present |= 1 << game.face[card]
        # In order of face, so that the result owes nothing to where they truly lie.
        for face in range(MAX_CARDS):
            faces[count] = face
            count += present >> face & 1
        shuffle(game, faces[:count])
        for at in range(count):
            set_face(game, hidden[first + at], faces[at])


@inlined
def set_face(game: Record, card: int, face: int) -> None:
    game.face[card] = face
    if game.called_with[card]:
        game.call_faces[game.called_with[card] - 1] = face


@inlined
def swap_faces(game: Record, one: int, other: int) -> None:
    face = game.face[one]
    set_face(game, one, game.face[other])
    set_face(game, other, face)


@compiled
def make_call_true(game: Record, setup: Record, hidden: Array) -> None:
    """K13: a "known" call was made on a low total, so draws the hidden part of that hand again."""
    indices = scratch(MAX_CARDS, np.int64)
    count = 0
    for at in range(len(hidden)):
        if game.called_with[hidden[at]]:
            indices[count] = at
            count += 1
    for _ in range(REJECTION_TRIES):
        for at in indices[:count]:
            swap_faces(game, hidden[at], random_partner(game, hidden, at, earlier_calls=False))
        if call_excess(game, setup) == 0:
            return
    walk_to_low_total(game, setup, hidden, indices[:count])


@inlined
def random_partner(game: Record, hidden: Array, at: int, earlier_calls: bool) -> int:
    """A hidden card of the same shuffle. Without `earlier_calls` it is a Fisher-Yates step."""
    first, stop = shuffle_around(game, hidden, at)
    while True:
        other = first + below(game, stop - first)
        if earlier_calls or other >= at or not game.called_with[hidden[other]]:
            return int(hidden[other])


@compiled
def walk_to_low_total(game: Record, setup: Record, hidden: Array, called: Array) -> None:
    """A Metropolis walk in which all low hands are equally likely, and others much less so.

    It can go uphill, so it reaches a low hand whenever there is one, and the true hand is one.
    """
    excess = call_excess(game, setup)
    while excess > 0:
        for _ in range(WALK_STEPS * len(called)):
            at = called[below(game, len(called))]
            card, partner = hidden[at], random_partner(game, hidden, at, earlier_calls=True)
            swap_faces(game, card, partner)
            rise = call_excess(game, setup) - excess
            if rise <= 0 or below(game, 1 << min(2 * rise, 8)) == 0:
                excess += rise
            else:
                swap_faces(game, card, partner)

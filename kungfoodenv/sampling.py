"""Dealing again all that one seat does not know."""

import numpy as np

from cardtable.chance import Seed, below, derive, shuffle
from cardtable.jit import Record, compiled, inlined, record, scratch
from cardtable.seats import NOBODY
from kungfoodenv.deck import MAX_CARDS, MAX_KINDS, Type
from kungfoodenv.legal import answers, holds_type
from kungfoodenv.state import (
    IN_PILE,
    NOT_SHUFFLED,
    PILE,
    SOMEBODY,
    TABLE,
    Question,
    cards_in,
    copies_of,
    positions,
    size_of,
    zone_start,
)

# A uniform deal is tried this often. It is exact, but can take for ever.
REJECTION_TRIES = 32
SETTLING_STEPS = 200  # of the walk, once it has found a world

UNSEEN = record(
    counts=(np.int16, MAX_KINDS),  # the cards to deal again
    room=(np.int16, MAX_KINDS),  # how many more of each kind the draw pile could hold
    places=(np.int16, MAX_CARDS),  # the positions to fill: first in hands, then in the pile
    in_hands=np.int16,
    total=np.int16,
)


@compiled
def redeal(game: Record, setup: Record, seat: int, seed: Seed) -> None:
    game.rng = derive(seed, 0)
    unseen = scratch(1, UNSEEN)[0]
    gather(game, setup, seat, unseen)
    for _ in range(REJECTION_TRIES):
        deal_unseen(game, setup, seat, unseen)
        if contradictions(game, setup) == 0:
            break
    else:
        walk_to_agreement(game, setup, unseen)
    if game.reshuffled:
        restate_draws(game, setup, seat)


@compiled
def gather(game: Record, setup: Record, seat: int, unseen: Record) -> None:
    """Collects the unseen cards, and puts the others in an order that tells nothing."""
    for holder in range(setup.players):
        for at in positions(game, holder):
            if holder != seat and game.givers[at] != seat:
                unseen.counts[game.cards[at]] += 1
                game.cards[at], game.givers[at] = MAX_KINDS, NOBODY
        sort_hand(game, holder)
    for at in range(zone_start(game, TABLE)):
        if game.cards[at] == MAX_KINDS:
            unseen.places[unseen.in_hands] = at
            unseen.in_hands += 1
    unseen.total = unseen.in_hands
    for at in positions(game, PILE):
        unseen.counts[game.cards[at]] += 1
        unseen.places[unseen.total] = at
        unseen.total += 1


@inlined
def sort_hand(game: Record, seat: int) -> None:
    cards, givers = game.cards, game.givers
    for last in positions(game, seat):
        for at in range(last, zone_start(game, seat), -1):
            if (cards[at - 1], givers[at - 1]) <= (cards[at], givers[at]):
                break
            cards[at - 1], cards[at] = cards[at], cards[at - 1]
            givers[at - 1], givers[at] = givers[at], givers[at - 1]


@inlined
def pile_limit(game: Record, setup: Record, seat: int, kind: int) -> int:
    """F3: the most copies that the draw pile can hold, as far as `seat` knows."""
    if not game.reshuffled:
        return int(setup.count[kind])
    limit = 0
    for fate in copies_of(game, setup, kind):
        limit += fate not in (NOT_SHUFFLED, seat)
    return limit


@compiled
def deal_unseen(game: Record, setup: Record, seat: int, unseen: Record) -> None:
    """Fills the pile from the cards that it can hold, and the hands from the rest."""
    cards = scratch(MAX_CARDS, np.int8)
    barred, free = 0, int(unseen.total)
    for kind in range(setup.kinds):
        unseen.room[kind] = pile_limit(game, setup, seat, kind)
        for copy in range(unseen.counts[kind]):
            if copy < unseen.room[kind]:
                free -= 1
                cards[free] = kind
            else:
                cards[barred] = kind
                barred += 1
    shuffle(game, cards[barred : unseen.total])
    shuffle(game, cards[: unseen.in_hands])
    for at in range(unseen.total):
        game.cards[unseen.places[at]] = cards[at]
        unseen.room[cards[at]] -= at >= unseen.in_hands


@compiled
def contradictions(game: Record, setup: Record) -> int:
    """How far the hands are from what the rules oblige them to hold, or to lack."""
    count = 0
    if game.question == Question.START:  # F7
        count += not holds_type(game, setup, game.attacker, Type.START)
    if is_opening(game):  # F7, F8
        count += not holds_type(game, setup, game.attacker, Type.ATTACK)
    if game.obliged and game.question != Question.OVER:  # F13
        count += count_answers(game, setup, game.asked) == 0
    if game.question == Question.COUNTER:  # F10.4
        count += count_answers(game, setup, game.attacker)
    return count


@inlined
def is_opening(game: Record) -> bool:
    """Whether the attacker has picked a fight, and has not lost a card but its start since."""
    if game.question in (Question.HUMILITY, Question.ADVANTAGE):
        return size_of(game, TABLE) == 2
    return Question.START <= game.question <= Question.INTERRUPT and size_of(game, TABLE) <= 1


@inlined
def count_answers(game: Record, setup: Record, seat: int) -> int:
    count = 0
    for kind in cards_in(game, seat):
        count += answers(game, setup, kind)
    return count


@compiled
def walk_to_agreement(game: Record, setup: Record, unseen: Record) -> None:
    """Swaps unseen cards at random, and keeps the swaps that contradict no more than before.

    Very rarely it keeps a worse one, so it cannot be trapped short of a world such as the true one.
    """
    count, settling = contradictions(game, setup), SETTLING_STEPS
    while settling > 0:
        settling -= count == 0
        one, other = unseen.places[below(game, unseen.in_hands)], below(game, unseen.total)
        leaving, arriving = game.cards[one], game.cards[unseen.places[other]]
        into_pile = other >= unseen.in_hands
        if into_pile and unseen.room[leaving] == 0:
            continue
        game.cards[one], game.cards[unseen.places[other]] = arriving, leaving
        after = contradictions(game, setup)
        if after <= count or (count > 0 and below(game, 4096) == 0):
            count = after
            unseen.room[leaving] -= into_pile
            unseen.room[arriving] += into_pile
        else:
            game.cards[one], game.cards[unseen.places[other]] = leaving, arriving


@compiled
def restate_draws(game: Record, setup: Record, seat: int) -> None:
    """Makes `drawn_by` fit the new pile, and forgets which of the others drew what."""
    in_pile = scratch(MAX_KINDS, np.int64)
    for kind in cards_in(game, PILE):
        in_pile[kind] += 1
    for kind in range(setup.kinds):
        copies = copies_of(game, setup, kind)
        own = 0
        for fate in copies:
            own += fate == seat
        for copy in range(own + pile_limit(game, setup, seat, kind)):
            copies[copy] = (
                seat if copy < own else IN_PILE if copy < own + in_pile[kind] else SOMEBODY
            )

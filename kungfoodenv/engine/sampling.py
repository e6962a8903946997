"""Dealing again all that one seat does not know."""

import numpy as np

from cardtable.compiler import Record, compiled, inlined, record, scratch
from cardtable.core.players import NOBODY
from cardtable.core.rng import Seed, fold_in, randint, shuffle
from kungfoodenv.deck.cards import MAX_CARDS, MAX_KINDS, Type
from kungfoodenv.engine.legal import answers, holds_type
from kungfoodenv.engine.state import (
    IN_PILE,
    NOT_SHUFFLED,
    PILE,
    SOMEBODY,
    TABLE,
    Question,
    Setup,
    State,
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
def redeal(state: State, setup: Setup, seat: int, seed: Seed) -> None:
    state.rng = fold_in(seed, 0)
    unseen = scratch(1, UNSEEN)[0]
    gather(state, setup, seat, unseen)
    for _ in range(REJECTION_TRIES):
        deal_unseen(state, setup, seat, unseen)
        if contradictions(state, setup) == 0:
            break
    else:
        walk_to_agreement(state, setup, unseen)
    if state.reshuffled:
        restate_draws(state, setup, seat)


@compiled
def gather(state: State, setup: Setup, seat: int, unseen: Record) -> None:
    """Collects the unseen cards, and puts the others in an order that tells nothing."""
    for holder in range(setup.players):
        for at in positions(state, holder):
            if holder != seat and state.givers[at] != seat:
                unseen.counts[state.cards[at]] += 1
                state.cards[at], state.givers[at] = MAX_KINDS, NOBODY
        sort_hand(state, holder)
    for at in range(zone_start(state, TABLE)):
        if state.cards[at] == MAX_KINDS:
            unseen.places[unseen.in_hands] = at
            unseen.in_hands += 1
    unseen.total = unseen.in_hands
    for at in positions(state, PILE):
        unseen.counts[state.cards[at]] += 1
        unseen.places[unseen.total] = at
        unseen.total += 1


@inlined
def sort_hand(state: State, seat: int) -> None:
    cards, givers = state.cards, state.givers
    for last in positions(state, seat):
        for at in range(last, zone_start(state, seat), -1):
            if (cards[at - 1], givers[at - 1]) <= (cards[at], givers[at]):
                break
            cards[at - 1], cards[at] = cards[at], cards[at - 1]
            givers[at - 1], givers[at] = givers[at], givers[at - 1]


@inlined
def pile_limit(state: State, setup: Setup, seat: int, kind: int) -> int:
    """F3: the most copies that the draw pile can hold, as far as `seat` knows."""
    if not state.reshuffled:
        return int(setup.count[kind])
    limit = 0
    for fate in copies_of(state, setup, kind):
        limit += fate not in (NOT_SHUFFLED, seat)
    return limit


@compiled
def deal_unseen(state: State, setup: Setup, seat: int, unseen: Record) -> None:
    """Fills the pile from the cards that it can hold, and the hands from the rest."""
    cards = scratch(MAX_CARDS, np.int8)
    barred, free = 0, int(unseen.total)
    for kind in range(setup.kinds):
        unseen.room[kind] = pile_limit(state, setup, seat, kind)
        for copy in range(unseen.counts[kind]):
            if copy < unseen.room[kind]:
                free -= 1
                cards[free] = kind
            else:
                cards[barred] = kind
                barred += 1
    shuffle(state, cards[barred : unseen.total])
    shuffle(state, cards[: unseen.in_hands])
    for at in range(unseen.total):
        state.cards[unseen.places[at]] = cards[at]
        unseen.room[cards[at]] -= at >= unseen.in_hands


@compiled
def contradictions(state: State, setup: Setup) -> int:
    """How far the hands are from what the rules oblige them to hold, or to lack."""
    count = 0
    if state.question == Question.START:  # F7
        count += not holds_type(state, setup, state.attacker, Type.START)
    if is_opening(state):  # F7, F8
        count += not holds_type(state, setup, state.attacker, Type.ATTACK)
    if state.obliged and state.question != Question.OVER:  # F13
        count += count_answers(state, setup, state.asked) == 0
    if state.question == Question.COUNTER:  # F10.4
        count += count_answers(state, setup, state.attacker)
    return count


@inlined
def is_opening(state: State) -> bool:
    """Whether the attacker has picked a fight, and has not lost a card but its start since."""
    if state.question in (Question.HUMILITY, Question.ADVANTAGE):
        return size_of(state, TABLE) == 2
    return Question.START <= state.question <= Question.INTERRUPT and size_of(state, TABLE) <= 1


@inlined
def count_answers(state: State, setup: Setup, seat: int) -> int:
    count = 0
    for kind in cards_in(state, seat):
        count += answers(state, setup, kind)
    return count


@compiled
def walk_to_agreement(state: State, setup: Setup, unseen: Record) -> None:
    """Swaps unseen cards at random, and keeps the swaps that contradict no more than before.

    Very rarely it keeps a worse one, so it cannot be trapped short of a world such as the true one.
    """
    count, settling = contradictions(state, setup), SETTLING_STEPS
    while settling > 0:
        settling -= count == 0
        one, other = unseen.places[randint(state, unseen.in_hands)], randint(state, unseen.total)
        leaving, arriving = state.cards[one], state.cards[unseen.places[other]]
        into_pile = other >= unseen.in_hands
        if into_pile and unseen.room[leaving] == 0:
            continue
        state.cards[one], state.cards[unseen.places[other]] = arriving, leaving
        after = contradictions(state, setup)
        if after <= count or (count > 0 and randint(state, 4096) == 0):
            count = after
            unseen.room[leaving] -= into_pile
            unseen.room[arriving] += into_pile
        else:
            state.cards[one], state.cards[unseen.places[other]] = leaving, arriving


@compiled
def restate_draws(state: State, setup: Setup, seat: int) -> None:
    """Makes `drawn_by` fit the new pile, and forgets which of the others drew what."""
    in_pile = scratch(MAX_KINDS, np.int64)
    for kind in cards_in(state, PILE):
        in_pile[kind] += 1
    for kind in range(setup.kinds):
        copies = copies_of(state, setup, kind)
        own = 0
        for fate in copies:
            own += fate == seat
        for copy in range(own + pile_limit(state, setup, seat, kind)):
            copies[copy] = (
                seat if copy < own else IN_PILE if copy < own + in_pile[kind] else SOMEBODY
            )

"""What an observation of Kaboo adds up to: counts of the cards seen, and guesses at the others."""

import numpy as np

from agents.kaboo.evidence import likelihood
from cardtable.compiler import Array, Record, compiled, inlined, record
from cardtable.core.players import MAX_PLAYERS
from cardtable.layout import BASE
from kabooenv.engine.cards import JOKER, KIND_RANK, KIND_VALUE, NUM_KINDS
from kabooenv.engine.observation import SEAT_WIDTH, SLOT_WIDTH, HeldColumn, SlotColumn
from kabooenv.engine.state import MAX_PLACES, Setup

_RANKS = JOKER + 1

TALLY = record(
    # Cards that the observer knows, by rank:
    own=(np.int8, _RANKS),
    exposed=(np.int8, _RANKS),  # own ones that a rival knows too
    others=(np.int8, _RANKS),
    contested=(np.int8, _RANKS),  # others' that a rival knows too
    # Cards that it does not:
    unseen=(np.int8, _RANKS),
    unseen_kinds=(np.int8, NUM_KINDS),
    unseen_total=np.int64,
    guesses=(np.float32, (MAX_PLACES, NUM_KINDS)),  # the chance of each kind in each slot
    likely_own=(np.float32, _RANKS),  # the expected number in its own slots
    likely_tapped=(np.float32, _RANKS),  # and among those that a rival knows
    # By seat:
    sums=(np.int64, MAX_PLAYERS),
    likely_rest=(np.float32, MAX_PLAYERS),  # the expected sum of the cards that `sums` lacks
    hidden=(np.int8, MAX_PLAYERS),
    unlearnt=(np.int8, MAX_PLAYERS),  # cards that their holder has not seen
    highest=(np.int8, MAX_PLAYERS),
)


@inlined
def slot(observation: Array, setup: Setup, place: int, column: int) -> int:
    return observation[setup.at.slots + place * SLOT_WIDTH + column]


@inlined
def role(observation: Array, setup: Setup, seat: int, column: int) -> int:
    return observation[setup.at.seats + seat * SEAT_WIDTH + column]


@inlined
def has_seen(observation: Array, setup: Setup, place: int, seat: int) -> int:
    return observation[setup.at.seen_by + place * setup.players + seat]


@inlined
def rivals_who_know(observation: Array, setup: Setup, place: int) -> int:
    count = 0
    for seat in range(1, setup.players):
        count += has_seen(observation, setup, place, seat)
    return count


@inlined
def kind_of(rank: int, value: int) -> int:
    return rank - 1 + (rank == JOKER or value < 0)


@compiled
def count_cards(observation: Array, setup: Setup, tally: Record) -> None:
    """Fills a tally of zeros, but for its guesses."""
    for kind in range(NUM_KINDS):
        tally.unseen_kinds[kind] = setup.copies[kind] - observation[setup.at.discards + kind]
    rank = observation[setup.at.held + HeldColumn.RANK]
    if rank:
        tally.unseen_kinds[kind_of(rank, observation[setup.at.held + HeldColumn.VALUE])] -= 1
    for place in range(setup.places):
        if slot(observation, setup, place, SlotColumn.FILLED):
            count_slot(observation, setup, tally, place)
    for kind in range(NUM_KINDS):
        tally.unseen[KIND_RANK[kind]] += tally.unseen_kinds[kind]
        tally.unseen_total += tally.unseen_kinds[kind]


@inlined
def count_slot(observation: Array, setup: Setup, tally: Record, place: int) -> None:
    holder, rank = setup.owner[place], slot(observation, setup, place, SlotColumn.RANK)
    tally.hidden[holder] += rank == 0
    tally.unlearnt[holder] += not has_seen(observation, setup, place, holder)
    if rank:
        value = slot(observation, setup, place, SlotColumn.VALUE)
        watched = rivals_who_know(observation, setup, place) > 0
        tally.own[rank] += holder == 0
        tally.exposed[rank] += holder == 0 and watched
        tally.others[rank] += holder != 0
        tally.contested[rank] += holder != 0 and watched
        tally.sums[holder] += value
        tally.highest[holder] = max(tally.highest[holder], value)
        tally.unseen_kinds[kind_of(rank, value)] -= 1


@compiled
def guess_cards(observation: Array, setup: Setup, tally: Record) -> None:
    for place in range(setup.places):
        is_filled = slot(observation, setup, place, SlotColumn.FILLED)
        if not is_filled or slot(observation, setup, place, SlotColumn.RANK):
            continue
        holder, guess = setup.owner[place], tally.guesses[place]
        watched = rivals_who_know(observation, setup, place) > 0
        guess_slot(observation, setup, tally, place, guess)
        for kind in range(NUM_KINDS):
            tally.likely_rest[holder] += guess[kind] * KIND_VALUE[kind]
            tally.likely_own[KIND_RANK[kind]] += guess[kind] * (holder == 0)
            tally.likely_tapped[KIND_RANK[kind]] += guess[kind] * watched


@inlined
def guess_slot(observation: Array, setup: Setup, tally: Record, place: int, guess: Array) -> None:
    kept = slot(observation, setup, place, SlotColumn.KEPT) != 0
    ceiling = slot(observation, setup, place, SlotColumn.CEILING)
    called_with = slot(observation, setup, place, SlotColumn.CALLED_WITH)
    at = setup.at.passed + 2 * place
    passed, total = observation[at] + BASE * observation[at + 1], 0.0
    for kind in range(NUM_KINDS):
        is_too_high = called_with and KIND_VALUE[kind] > setup.call_threshold
        weight = likelihood(kind, kept, ceiling, passed) * (0.02 if is_too_high else 1.0)
        guess[kind] = tally.unseen_kinds[kind] * weight
        total += guess[kind]
    for kind in range(NUM_KINDS):
        guess[kind] /= total

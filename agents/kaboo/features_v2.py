"""Format 2 of Kaboo's features: those of format 1, then the options, pairs and the odds of a call.

Totals count pairs as the rules do. Under the default rules the first columns are those of format 1,
so a run on this format can start from a network of that one.
"""

import math

import numpy as np

from agents.kaboo import features as v1
from agents.kaboo.features import encode_tally, put_privileged
from agents.kaboo.tally import TALLY, count_cards, kind_of, role, slot
from agents.network.features import features_record, put
from cardtable.compiler import Array, Record, compiled, inlined, record, scratch
from cardtable.core.players import MAX_PLAYERS
from cardtable.layout import DIGITS, get_number
from kabooenv.engine.cards import JOKER_KIND, KIND_VALUE, NUM_KINDS, RED_KING
from kabooenv.engine.observation import SLOT_WIDTH, SeatColumn, SlotColumn
from kabooenv.engine.state import Setup

FORMAT_VERSION = 2
_TABLE, _SEAT, _ITEM = v1.TABLE, v1.SEAT, v1.ITEM  # where the new columns begin
FEATURES = features_record(_TABLE + 14, _SEAT + 10, _ITEM + 6)
LEARNT_OPTIONS = v1.LEARNT_OPTIONS

_UNSEEN = -1

# Each seat's hand, as the observer sees it.
HANDS = record(
    kinds=(np.int8, (MAX_PLAYERS, NUM_KINDS)),  # the number known of each kind
    totals=(np.float64, MAX_PLAYERS),  # expected, with the fines
    variances=(np.float64, MAX_PLAYERS),
    points=(np.int64, MAX_PLAYERS),
)


@compiled
def encode(observation: Array, setup: Setup, mask: Array, features: Record) -> None:
    """Fills features of zeros."""
    tally, hands = scratch(1, TALLY)[0], scratch(1, HANDS)[0]
    count_hands(observation, setup, tally, hands)
    encode_tally(observation, setup, tally, mask, features)
    item = 0
    for place in range(setup.places):
        if slot(observation, setup, place, SlotColumn.FILLED):
            encode_slot(observation, setup, tally, hands, place, features.items[item])
            item += 1
    for seat in range(setup.players):
        hands.totals[seat] += tally.sums[seat]
        hands.totals[seat] += get_number(observation, setup.at.fines + seat * DIGITS)
        hands.points[seat] = get_number(observation, setup.at.points + seat * DIGITS)
        encode_seat(setup, hands, seat, features.seats[seat])
    encode_table(observation, setup, tally, hands, features.table)


@inlined
def kind_in(observation: Array, card: int) -> int:
    """Of the held card, the top discard or a slot, whose rows begin alike."""
    rank = observation[card + SlotColumn.RANK]
    return kind_of(rank, observation[card + SlotColumn.VALUE]) if rank else _UNSEEN


@inlined
def kind_at(observation: Array, setup: Setup, place: int) -> int:
    return kind_in(observation, setup.at.slots + place * SLOT_WIDTH)


@inlined
def added(setup: Setup, kind: int, copies: int) -> int:
    """K12: what a card adds to a hand that has so many others of its kind."""
    makes_pair = setup.pairs and kind != RED_KING and copies & 1 == 1
    return -KIND_VALUE[kind] if makes_pair else KIND_VALUE[kind] + 0


@compiled
def count_hands(observation: Array, setup: Setup, tally: Record, hands: Record) -> None:
    count_cards(observation, setup, tally)
    for place in range(setup.places):
        holder, kind = setup.owner[place], kind_at(observation, setup, place)
        if kind != _UNSEEN:
            tally.sums[holder] += added(setup, kind, hands.kinds[holder, kind]) - KIND_VALUE[kind]
            hands.kinds[holder, kind] += 1


@compiled
def encode_slot(
    observation: Array, setup: Setup, tally: Record, hands: Record, place: int, row: Array
) -> None:
    """It also adds an unseen card to its holder's total."""
    holder, kind = setup.owner[place], kind_at(observation, setup, place)
    cost = square = cost_to_own = twins = 0.0
    if kind != _UNSEEN:
        twins = hands.kinds[holder, kind] - 1
        cost = added(setup, kind, hands.kinds[holder, kind] - 1)
        cost_to_own = added(setup, kind, hands.kinds[0, kind])
    else:
        for guess in range(NUM_KINDS):
            chance, adds = (
                tally.guesses[place, guess],
                added(setup, guess, hands.kinds[holder, guess]),
            )
            cost, square = cost + chance * adds, square + chance * adds * adds
            cost_to_own += chance * added(setup, guess, hands.kinds[0, guess])
            twins += chance * hands.kinds[holder, guess]
        hands.totals[holder] += cost
        hands.variances[holder] += max(0.0, square - cost * cost)
    at = put(row, _ITEM, (cost / 5, (holder != 0) * cost_to_own / 5, twins))
    held = kind_in(observation, setup.at.held)
    if holder == 0 and held != _UNSEEN:
        gain = cost - added(setup, held, hands.kinds[0, held] - (held == kind))
        put(row, at, (gain / 5, gain > 0, gain < 0))


@inlined
def chance_below(gap: float, variance: float) -> float:
    """Roughly that a total falls short of a bound, which is `gap` above its mean."""
    return 0.5 + 0.5 * gap / math.sqrt(gap * gap + variance + 0.01)


@inlined
def chance_to_beat(hands: Record, seat: int) -> float:
    """That a call of the observer's would stand against this seat, if nothing changed."""
    gap = hands.totals[seat] - hands.totals[0] + 0.5
    return chance_below(gap, hands.variances[0] + hands.variances[seat])


@inlined
def bounded(value: float, bound: float) -> float:
    return max(-bound, min(bound, value))


@compiled
def encode_seat(setup: Setup, hands: Record, seat: int, row: Array) -> None:
    total, variance = hands.totals[seat], hands.variances[seat]
    is_low = chance_below(setup.call_threshold + 0.5 - total, variance)
    at = put(row, _SEAT, (total / 10, math.sqrt(variance) / 4, 2 * is_low))
    if seat > 0:
        order = seat / setup.players, seat == 2, seat == setup.players - 1
        behind = hands.points[seat] - hands.points[0]
        if_lost = (setup.rounds > 1) * bounded((behind + total) / 10, 2.0)
        if_won = (setup.rounds > 1) * bounded((behind - hands.totals[0]) / 10, 2.0)
        match = bounded(behind / 5, 2.0), if_lost, if_won
        put(row, at, (2 * chance_to_beat(hands, seat), *order, *match))


@compiled
def encode_table(
    observation: Array, setup: Setup, tally: Record, hands: Record, row: Array
) -> None:
    threshold = (min(setup.call_threshold, 23) - 3) / 5
    options = setup.pairs, setup.claims, setup.callers_only, setup.copies[JOKER_KIND], threshold
    at = put(row, _TABLE, (*options, setup.rounds > 1))
    for card in (setup.at.held, setup.at.top):
        kind = kind_in(observation, card)
        at = put(
            row, at, (0.0 if kind == _UNSEEN else added(setup, kind, hands.kinds[0, kind]) / 5,)
        )
    draws = 0.0
    for kind in range(NUM_KINDS):
        draws += tally.unseen_kinds[kind] * added(setup, kind, hands.kinds[0, kind])
    all_beaten, caller_beaten, lowest, lead = 1.0, 0.0, math.inf, math.inf
    for seat in range(1, setup.players):
        all_beaten *= chance_to_beat(hands, seat)
        caller_beaten += role(observation, setup, seat, SeatColumn.CALLER) * chance_to_beat(
            hands, seat
        )
        lowest, lead = (
            min(lowest, hands.totals[seat]),
            min(lead, hands.points[seat] - hands.points[0]),
        )
    at = put(row, at, (draws / max(tally.unseen_total, 1) / 5, 2 * all_beaten, 2 * caller_beaten))
    put(row, at, (bounded((lowest - hands.totals[0]) / 4, 3.0), lead / 20, bounded(lead / 5, 2.0)))


@compiled
def encode_privileged(full: Array, setup: Setup, row: Array) -> None:
    tally = scratch(1, TALLY)[0]
    count_hands(full, setup, tally, scratch(1, HANDS)[0])
    lower = 0
    for seat in range(1, setup.players):
        lower += tally.sums[seat] < tally.sums[0]
    at = put_privileged(row, full, setup, tally)
    put(row, at, (tally.sums[0] <= setup.call_threshold, tally.sums[1] / 10, lower / 2))

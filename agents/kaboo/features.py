"""Kaboo's observation as a network's packet. An item is a card in a slot.

Weights depend on every line of `prune` and `encode`: a change needs a new format version.
"""

import numpy as np

from agents.network.packet import add_item, offer, packet_record, put, put_scaled
from cardtable.jit import Array, Record, compiled, inlined, record, scratch
from cardtable.layout import DIGITS, get_number
from cardtable.seats import MAX_PLAYERS
from kabooenv.cards import (
    BLACK_KING,
    JACK,
    JOKER,
    KIND_RANK,
    KIND_VALUE,
    KING,
    NUM_KINDS,
    QUEEN,
    RED_KING,
)
from kabooenv.observation import SEAT_WIDTH, SLOT_WIDTH, HeldColumn, SeatColumn, SlotColumn
from kabooenv.options import PutBack
from kabooenv.state import NO_CEILING, Action, Question

PACKET = packet_record(table=70, seat=18, item=25)

# These change what good play is, so a network plays only the values that it has learnt.
LEARNT_OPTIONS = ("pairs", "call", "call_threshold", "showdown")

_QUESTIONS = len(Question) - 1

TALLY = record(
    own=(np.int8, JOKER + 1),  # known cards by rank; unseen ones count under rank 0
    others=(np.int8, JOKER + 1),
    contested=(np.int8, JOKER + 1),  # others' cards that their holder knows too
    unseen=(np.int8, JOKER + 1),
    unseen_kinds=(np.int8, NUM_KINDS),
    unseen_total=np.int64,
    sums=(np.int64, MAX_PLAYERS),
    hidden=(np.int8, MAX_PLAYERS),
    unlearnt=(np.int8, MAX_PLAYERS),  # cards that their holder has not seen
    highest=(np.int8, MAX_PLAYERS),
)


@inlined
def slot(observation: Array, setup: Record, place: int, column: int) -> int:
    return observation[setup.at.slots + place * SLOT_WIDTH + column]


@inlined
def role(observation: Array, setup: Record, seat: int, column: int) -> int:
    return observation[setup.at.seats + seat * SEAT_WIDTH + column]


@inlined
def is_asked(observation: Array, setup: Record, question: int) -> bool:
    return observation[setup.at.question + question] != 0


@inlined
def somebody_called(observation: Array, setup: Record) -> bool:
    called = 0
    for seat in range(setup.players):
        called |= role(observation, setup, seat, SeatColumn.CALLER)
    return called != 0


@compiled
def prune(observation: Array, setup: Record, mask: Array) -> None:
    """Takes from the mask actions that are all but never good, so no sample is spent on them."""
    slots = mask[Action.SLOT :]
    if is_asked(observation, setup, Question.TAP) or is_asked(
        observation, setup, Question.TAP_AGAIN
    ):
        prune_taps(observation, setup, slots)
    elif is_asked(observation, setup, Question.PEEK_OWN) or is_asked(
        observation, setup, Question.PEEK_OTHER
    ):
        unseen = 0
        for place in range(len(slots)):
            slots[place] &= slot(observation, setup, place, SlotColumn.RANK) == 0
            unseen |= slots[place]
        mask[Action.PASS] = not unseen
    mask[Action.COUNTER] &= setup.callers_only
    if observation[setup.at.held + HeldColumn.TAKEN] and setup.put_back == PutBack.PLAIN:
        mask[Action.DISCARD] = 0


@inlined
def prune_taps(observation: Array, setup: Record, slots: Array) -> None:
    """Leaves known matches, likely ones, and after the call any gamble."""
    top = setup.at.top
    rank, value = observation[top + SlotColumn.RANK], observation[top + SlotColumn.VALUE]
    may_gamble = somebody_called(observation, setup)
    for place in range(len(slots)):
        seen = slot(observation, setup, place, SlotColumn.RANK)
        is_likely = value <= slot(observation, setup, place, SlotColumn.CEILING) <= 3
        slots[place] &= (seen == rank) | ((seen == 0) & (may_gamble | is_likely))


@compiled
def encode(observation: Array, setup: Record, mask: Array, packet: Record) -> None:
    """Fills a packet of zeros."""
    tally = scratch(1, TALLY)[0]
    count_cards(observation, setup, tally)
    for action in range(Action.SLOT.value):
        offer(packet, action, action, mask)
    for place in range(setup.places):
        if slot(observation, setup, place, SlotColumn.FILLED):
            at = add_item(packet, setup.owner[place], Action.SLOT + place, mask)
            encode_slot(observation, setup, tally, place, packet.items[at])
    packet.seat_count = setup.players
    for seat in range(setup.players):
        encode_seat(observation, setup, tally, seat, packet.seats[seat])
    encode_table(observation, setup, tally, mask, packet.table)


@inlined
def kind_of(rank: int, value: int) -> int:
    return rank - 1 + (rank == JOKER or value < 0)


@compiled
def count_cards(observation: Array, setup: Record, tally: Record) -> None:
    for kind in range(NUM_KINDS):
        copies = 4 if kind < BLACK_KING else 2 if kind <= RED_KING else setup.cards - 52
        tally.unseen_kinds[kind] = copies - observation[setup.at.discards + kind]
    rank = observation[setup.at.held + HeldColumn.RANK]
    if rank:
        tally.unseen_kinds[kind_of(rank, observation[setup.at.held + HeldColumn.VALUE])] -= 1
    for place in range(setup.places):
        if not slot(observation, setup, place, SlotColumn.FILLED):
            continue
        holder, rank = setup.owner[place], slot(observation, setup, place, SlotColumn.RANK)
        value = slot(observation, setup, place, SlotColumn.VALUE)
        learnt = observation[setup.at.seen_by + place * setup.players + holder]
        tally.own[rank] += holder == 0
        tally.others[rank] += holder != 0
        tally.contested[rank] += holder != 0 and learnt != 0
        tally.sums[holder] += value
        tally.hidden[holder] += rank == 0
        tally.unlearnt[holder] += not learnt
        tally.highest[holder] = max(tally.highest[holder], value)
        if rank:
            tally.unseen_kinds[kind_of(rank, value)] -= 1
    tally.own[0] = tally.others[0] = tally.contested[0] = 0
    for kind in range(NUM_KINDS):
        tally.unseen[KIND_RANK[kind]] += tally.unseen_kinds[kind]
        tally.unseen_total += tally.unseen_kinds[kind]


@compiled
def put_face(row: Array, at: int, tally: Record, rank: int, value: int) -> int:
    """Ten features of a card, all 0 if it is unseen."""
    if rank:
        lowness = value / 5, value <= 0, value <= 1, value <= 2, value <= 3
        matches = tally.own[rank], tally.others[rank], tally.contested[rank], tally.unseen[rank] / 2
        put(row, at, (1.0, *lowness, *matches))
    return at + 10


@compiled
def encode_slot(observation: Array, setup: Record, tally: Record, place: int, row: Array) -> None:
    holder, rank = setup.owner[place], slot(observation, setup, place, SlotColumn.RANK)
    at = put_face(row, 0, tally, rank, slot(observation, setup, place, SlotColumn.VALUE))
    seen_by, rivals = setup.at.seen_by + place * setup.players, 0
    for seat in range(1, setup.players):
        rivals += observation[seen_by + seat]
    at = put(row, at, (holder == 0, observation[seen_by + holder], rivals / (setup.players - 1)))
    top, held = observation[setup.at.top + 1], observation[setup.at.held + HeldColumn.RANK]
    named = slot(observation, setup, place, SlotColumn.NAMED)
    at = put(row, at, (rank > 0 and rank == top, rank > 0 and rank == held, named == 1, named == 2))
    if rank == 0:
        ceiling = slot(observation, setup, place, SlotColumn.CEILING)
        could_match = observation[setup.at.top + SlotColumn.VALUE] <= ceiling
        evidence = (
            slot(observation, setup, place, SlotColumn.KEPT),
            slot(observation, setup, place, SlotColumn.CALLED_WITH),
            slot(observation, setup, place, SlotColumn.IN_STOCK),
        )
        bounds = (NO_CEILING - ceiling) / 5, ceiling < NO_CEILING, ceiling <= 3
        put(row, at, (1.0, *evidence, *bounds, could_match * tally.unseen[top] / 2))


@compiled
def encode_seat(observation: Array, setup: Record, tally: Record, seat: int, row: Array) -> None:
    cards = role(observation, setup, seat, SeatColumn.CARDS)
    total = tally.sums[seat] + get_number(observation, setup.at.fines + seat * DIGITS)
    behind = get_number(observation, setup.at.points + seat * DIGITS) - get_number(
        observation, setup.at.points
    )
    at = put(
        row, 0, (cards / 2, cards == 1, total / 10, min(total, 8) / 3, tally.highest[seat] / 5)
    )
    at = put(row, at, (tally.hidden[seat] / 2, tally.unlearnt[seat] / 2, tally.unlearnt[seat] == 0))
    ahead = (total - tally.sums[0]) / 3
    could_call = total <= setup.call_threshold and tally.unlearnt[seat] == 0
    at = put(row, at, (max(-2.0, min(2.0, ahead)), could_call, behind / 20))
    at = put(row, at, (seat == 0, seat == 1))
    roles = setup.at.seats + seat * SEAT_WIDTH
    put_scaled(row, at, observation[roles + SeatColumn.MOVER : roles + SeatColumn.CARDS], 1.0)


@compiled
def encode_table(observation: Array, setup: Record, tally: Record, mask: Array, row: Array) -> None:
    at = put_scaled(row, 0, observation[setup.at.question : setup.at.question + _QUESTIONS], 1.0)
    for card in (setup.at.held, setup.at.top):
        rank = observation[card + SlotColumn.RANK]
        at = put_face(row, at, tally, rank, observation[card + SlotColumn.VALUE])
    rank = observation[setup.at.held + HeldColumn.RANK]
    effects = rank in (7, 8), rank in (9, 10), rank == JACK, rank == QUEEN, rank == KING
    at = put(row, at, (*effects, observation[setup.at.held + HeldColumn.TAKEN]))
    at = put_scaled(row, at, tally.unseen_kinds, 10 / max(tally.unseen_total, 1))
    mean = useful = 0
    for kind in range(NUM_KINDS):
        mean += tally.unseen_kinds[kind] * KIND_VALUE[kind]
        useful += tally.unseen_kinds[kind] * (tally.own[KIND_RANK[kind]] > 0)
    draws = mean / max(tally.unseen_total, 1) - 6, 5 * useful / max(tally.unseen_total, 1)
    at = put(row, at, (*draws, mask[Action.KABOO], somebody_called(observation, setup)))
    at = put(row, at, (setup.players == 2, setup.players / 4, observation[setup.at.pile_size] / 20))
    turns = get_number(observation, setup.at.turn) / setup.players
    left = get_number(observation, setup.at.turns_left) / setup.players
    rounds = min(observation[setup.at.rounds_left], 4) / 2
    at = put(row, at, (min(turns, 15.0) / 5, max(0.0, 3 - left), rounds))
    put(row, at, (observation[setup.at.auto_called], observation[setup.at.discards + RED_KING]))


@compiled
def encode_secrets(full: Array, setup: Record, row: Array) -> None:
    tally = scratch(1, TALLY)[0]
    count_cards(full, setup, tally)
    lowest = caller = tally.sums[1]
    mean = ready = 0.0
    for seat in range(1, setup.players):
        lowest = min(lowest, tally.sums[seat])
        mean += tally.sums[seat] / (setup.players - 1)
        ready += tally.sums[seat] <= setup.call_threshold and tally.unlearnt[seat] == 0
        caller = tally.sums[seat] if role(full, setup, seat, SeatColumn.CALLER) else caller
    twins = shared = 0
    for rank in range(1, JOKER + 1):
        twins += max(0, tally.own[rank] - 1)
        shared += tally.own[rank] * tally.contested[rank]
    own = tally.sums[0]
    at = put(row, 0, (own / 10, lowest / 10, mean / 10, min(lowest, 8) / 3, ready, twins, shared))
    at = put(row, at, (own < lowest, own == lowest, max(-6, min(6, lowest - own)) / 3))
    put(row, at, (own < caller, tally.highest[0] / 5, tally.highest[1] / 5))

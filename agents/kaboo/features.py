"""Kaboo's observation as a network's features. An item is a card in a slot.

Weights depend on every line of `encode`: a change needs a new format version,
in a module of its own beside this one.
"""

from agents.kaboo.tally import (
    TALLY,
    count_cards,
    guess_cards,
    has_seen,
    rivals_who_know,
    role,
    slot,
)
from agents.network.features import (
    add_item,
    features_record,
    offer,
    put,
    put_scaled,
)
from cardtable.compiler import Array, Record, compiled, inlined, scratch
from cardtable.layout import DIGITS, get_number
from kabooenv.engine.cards import (
    JACK,
    JOKER,
    KIND_RANK,
    KIND_VALUE,
    KING,
    NUM_KINDS,
    QUEEN,
    RED_KING,
)
from kabooenv.engine.observation import SEAT_WIDTH, HeldColumn, SeatColumn, SlotColumn
from kabooenv.engine.state import NO_CEILING, Action, Question, Setup

FORMAT_VERSION = 1
TABLE, SEAT, ITEM = 74, 20, 35
FEATURES = features_record(TABLE, SEAT, ITEM)

# These change what good play is, so a network plays only the values that it has learnt.
LEARNT_OPTIONS = ("pairs", "call", "call_threshold", "showdown", "ranks", "hand_size", "taps")

_QUESTIONS = len(Question) - 1


@inlined
def somebody_called(observation: Array, setup: Setup) -> bool:
    called = 0
    for seat in range(setup.players):
        called |= role(observation, setup, seat, SeatColumn.CALLER)
    return called != 0


@compiled
def encode(observation: Array, setup: Setup, mask: Array, features: Record) -> None:
    """Fills features of zeros."""
    tally = scratch(1, TALLY)[0]
    count_cards(observation, setup, tally)
    encode_tally(observation, setup, tally, mask, features)


@inlined
def encode_tally(
    observation: Array, setup: Setup, tally: Record, mask: Array, features: Record
) -> None:
    guess_cards(observation, setup, tally)
    for action in range(Action.SLOT.value):
        offer(features, action, action, mask)
    for place in range(setup.places):
        if slot(observation, setup, place, SlotColumn.FILLED):
            at = add_item(features, setup.owner[place], Action.SLOT + place, mask)
            encode_slot(observation, setup, tally, place, features.items[at])
    features.seat_count = setup.players
    for seat in range(setup.players):
        encode_seat(observation, setup, tally, seat, features.seats[seat])
    encode_table(observation, setup, tally, mask, features.table)


@compiled
def put_face(row: Array, at: int, tally: Record, rank: int, value: int) -> int:
    """Thirteen features of a card, all 0 if it is unseen."""
    if rank:
        lowness = value / 5, value <= 0, value <= 1, value <= 2, value <= 3
        seen = tally.own[rank], tally.exposed[rank], tally.others[rank], tally.contested[rank]
        unseen = tally.unseen[rank] / 2, 4 * tally.likely_own[rank], 4 * tally.likely_tapped[rank]
        put(row, at, (1.0, *lowness, *seen, *unseen))
    return at + 13


@compiled
def encode_slot(observation: Array, setup: Setup, tally: Record, place: int, row: Array) -> None:
    holder, rank = setup.owner[place], slot(observation, setup, place, SlotColumn.RANK)
    at = put_face(row, 0, tally, rank, slot(observation, setup, place, SlotColumn.VALUE))
    learnt = has_seen(observation, setup, place, holder)
    rivals = rivals_who_know(observation, setup, place)
    at = put(row, at, (holder == 0, learnt, rivals / (setup.players - 1), rivals > 0))
    top, held = observation[setup.at.top + 1], observation[setup.at.held + HeldColumn.RANK]
    named = slot(observation, setup, place, SlotColumn.NAMED)
    at = put(row, at, (rank > 0 and rank == top, rank > 0 and rank == held, named == 1, named == 2))
    if rank == 0:
        ceiling = slot(observation, setup, place, SlotColumn.CEILING)
        notes = (
            slot(observation, setup, place, SlotColumn.KEPT),
            slot(observation, setup, place, SlotColumn.CALLED_WITH),
            slot(observation, setup, place, SlotColumn.IN_STOCK),
        )
        at = put(row, at, (1.0, *notes, (NO_CEILING - ceiling) / 5, ceiling <= 3))
        put_guess(row, at, tally, tally.guesses[place], top, held)


@inlined
def put_guess(row: Array, at: int, tally: Record, guess: Array, top: int, held: int) -> None:
    mean = lowest = low = like_top = like_held = like_own = like_others = likeliest = 0.0
    for kind in range(NUM_KINDS):
        chance, rank, value = guess[kind], KIND_RANK[kind], KIND_VALUE[kind]
        mean, likeliest = mean + chance * value, max(likeliest, chance)
        lowest, low = lowest + chance * (value <= 1), low + chance * (value <= 3)
        like_top, like_held = like_top + chance * (rank == top), like_held + chance * (rank == held)
        like_own += chance * (tally.own[rank] > 0)
        like_others += chance * (tally.others[rank] > 0)
    at = put(row, at, ((mean - 5) / 2, 3 * lowest, 3 * low, 4 * likeliest))
    put(row, at, (4 * like_top, 4 * like_held, 4 * like_own, 4 * like_others))


@compiled
def encode_seat(observation: Array, setup: Setup, tally: Record, seat: int, row: Array) -> None:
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
    likely = total + tally.likely_rest[seat]
    likely_ahead = max(-2.0, min(2.0, (likely - tally.sums[0] - tally.likely_rest[0]) / 4))
    at = put(row, at, (likely / 10, likely_ahead, seat == 0, seat == 1))
    roles = setup.at.seats + seat * SEAT_WIDTH
    put_scaled(row, at, observation[roles + SeatColumn.MOVER : roles + SeatColumn.CARDS], 1.0)


@compiled
def encode_table(observation: Array, setup: Setup, tally: Record, mask: Array, row: Array) -> None:
    at = put_scaled(row, 0, observation[setup.at.question : setup.at.question + _QUESTIONS], 1.0)
    for card in (setup.at.held, setup.at.top):
        rank = observation[card + SlotColumn.RANK]
        at = put_face(row, at, tally, rank, observation[card + SlotColumn.VALUE])
    rank = observation[setup.at.held + HeldColumn.RANK]
    effects = rank in (7, 8), rank in (9, 10), rank == JACK, rank == QUEEN, rank == KING
    at = put(row, at, (*effects, observation[setup.at.held + HeldColumn.TAKEN]))
    at = put_scaled(row, at, tally.unseen_kinds, 10 / max(tally.unseen_total, 1))
    mean = like_own = like_others = 0
    for kind in range(NUM_KINDS):
        mean += tally.unseen_kinds[kind] * KIND_VALUE[kind]
        like_own += tally.unseen_kinds[kind] * (tally.own[KIND_RANK[kind]] > 0)
        like_others += tally.unseen_kinds[kind] * (tally.others[KIND_RANK[kind]] > 0)
    each = 1 / max(tally.unseen_total, 1)
    draws = mean * each - 6, 5 * like_own * each, 5 * like_others * each
    at = put(row, at, (*draws, mask[Action.KABOO], somebody_called(observation, setup)))
    at = put(row, at, (setup.players == 2, setup.players / 4, observation[setup.at.pile_size] / 20))
    turns = get_number(observation, setup.at.turn) / setup.players
    left = get_number(observation, setup.at.turns_left) / setup.players
    rounds = min(observation[setup.at.rounds_left], 4) / 2
    at = put(row, at, (min(turns, 15.0) / 5, max(0.0, 3 - left), rounds))
    put(row, at, (observation[setup.at.auto_called], observation[setup.at.discards + RED_KING]))


@compiled
def encode_privileged(full: Array, setup: Setup, row: Array) -> None:
    tally = scratch(1, TALLY)[0]
    count_cards(full, setup, tally)
    put_privileged(row, full, setup, tally)


@inlined
def put_privileged(row: Array, full: Array, setup: Setup, tally: Record) -> int:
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
        shared += tally.own[rank] * tally.others[rank]
    own = tally.sums[0]
    at = put(row, 0, (own / 10, lowest / 10, mean / 10, min(lowest, 8) / 3, ready, twins, shared))
    at = put(row, at, (own < lowest, own == lowest, max(-6, min(6, lowest - own)) / 3))
    return put(row, at, (own < caller, tally.highest[0] / 5, tally.highest[1] / 5))

"""`observation="float"`: the table, and what a player who forgets nothing has worked out."""

import numpy as np

from cardtable.compiler import Array, Record, compiled, inlined, scratch
from cardtable.core.layout import SectionSpec, put_floats, put_row
from cardtable.core.players import all_seats, left_of
from kabooenv.engine import float_table
from kabooenv.engine.cards import JOKER_KIND, KIND, KIND_VALUE, KINDS, MAX_CARDS, NUM_KINDS
from kabooenv.engine.state import (
    NO_CEILING,
    NONE,
    Setup,
    State,
    knows,
    rank_of,
    slots_of,
    top_discard,
    value_of,
)

_EVIDENCE = (
    "holder_knows",
    "rivals_know",
    "kept",
    "ceiling",
    "called_with",
    "passed_on_top",
    "in_stock",
)
_HAND = ("known_total", "likely_total", "likely_lead", "highest", "hidden", "unlearnt")
_EVIDENCE_WIDTH = len(_EVIDENCE)
_COPIES = np.bincount(KIND)
_COUNTS = np.bitwise_count(np.arange(256)).astype(np.float64)  # of a set of seats


def sections(setup: Record) -> list[SectionSpec]:
    players, slots = int(setup.players), int(setup.slots)
    by_slot = players, slots, len(_EVIDENCE)
    return [
        *float_table.sections(setup),
        SectionSpec("evidence", by_slot, 0, 1, "what play has told of each slot's card", _EVIDENCE),
        SectionSpec("hands", (players, len(_HAND)), -1, 1, "each seat's cards, summed up", _HAND),
        SectionSpec("unseen", (NUM_KINDS,), 0, 1, "unseen cards of each kind, of 4", KINDS),
    ]


@compiled
def observe(state: State, setup: Setup, seat: int, reveal: bool, out: Array) -> None:
    faces = 0
    for card in range(MAX_CARDS):
        faces |= int(knows(state, seat, card)) << card
    at = float_table.observe_table(state, setup, seat, faces, reveal, out)
    at = observe_evidence(state, setup, seat, out, at)
    unseen = scratch(NUM_KINDS, np.int64)
    mean = count_unseen(state, setup, seat, unseen)
    at = observe_hands(state, setup, seat, mean, out, at)
    for kind in range(NUM_KINDS):
        out[at + kind] = unseen[kind] / 4


@inlined
def observe_evidence(state: State, setup: Setup, seat: int, out: Array, at: int) -> int:
    top = 1 << rank_of(state, top_discard(state)) - 1 if state.discard_size > 0 else 0
    rivals, each = all_seats(setup) & ~(1 << seat), 1 / (setup.players - 1)
    for places in range(setup.players):
        holder = left_of(setup, seat, places)
        for slot in slots_of(state, setup, holder):
            if slot != NONE:
                card = np.uintp(slot)
                seen = state.seen[card] >> holder & 1, _COUNTS[state.seen[card] & rivals] * each
                lowness = state.kept[card], (NO_CEILING - state.ceiling[card]) * (1 / 12)
                flags = state.called_with[card] > 0, state.passed[card] & top != 0
                put_row(out, at, (*seen, *lowness, *flags, state.in_stock[card]))
            at += _EVIDENCE_WIDTH
    return at


@inlined
def count_unseen(state: State, setup: Setup, seat: int, unseen: Array) -> float:
    """Counts by kind, and returns their mean value."""
    for kind in range(NUM_KINDS):
        unseen[kind] = _COPIES[kind] - state.discarded[kind]
    unseen[JOKER_KIND] -= MAX_CARDS - setup.cards
    for card in state.slots[: setup.places]:
        if card != NONE:
            unseen[np.uintp(KIND[state.face[card]])] -= knows(state, seat, card)
    if state.held != NONE and knows(state, seat, state.held):
        unseen[KIND[state.face[state.held]]] -= 1
    cards = total = 0
    for kind in range(NUM_KINDS):
        cards, total = cards + unseen[kind], total + unseen[kind] * KIND_VALUE[kind]
    return total / max(cards, 1)


@inlined
def observe_hands(state: State, setup: Setup, seat: int, mean: float, out: Array, at: int) -> int:
    """A hidden card counts as the `mean` in a likely total. Pairs are left to the network."""
    own = 0.0
    for places in range(setup.players):
        holder = left_of(setup, seat, places)
        known, highest, hidden, unlearnt = state.fines[holder] + 0, 0, 0, 0
        for card in slots_of(state, setup, holder):
            if card != NONE:
                value = value_of(state, card) * knows(state, seat, card)
                known, highest = known + value, max(highest, value)
                hidden += not knows(state, seat, card)
                unlearnt += not knows(state, holder, card)
        likely = known + hidden * mean
        own = own if places else likely
        totals = known / 20, likely / 30, (own - likely) / 15
        at = put_floats(out, at, (*totals, highest / 10, hidden / 4, unlearnt / 4))
    return at

"""`observation="float"`: the table, and what a player who forgets nothing has worked out."""

import numpy as np

from cardtable.compiler import Array, Record, compiled, inlined, scratch
from cardtable.compiler.vectors import (
    LANES,
    Vector,
    bits_of,
    cast,
    count_bits,
    interleave,
    load,
    look_up,
    max_of,
    put_vector,
    store,
    sum_of,
    vector,
    where,
)
from cardtable.core.bits import lanes
from cardtable.core.players import MAX_PLAYERS, all_seats, left_of
from cardtable.layout import EIGHTS, SectionSpec, fractions, put_floats
from kabooenv.engine import float_table
from kabooenv.engine.cards import KINDS, MAX_CARDS, NUM_KINDS
from kabooenv.engine.float_table import OTHERS
from kabooenv.engine.slots import ROWS, Rows, read_rows, values_of
from kabooenv.engine.state import (
    NO_CEILING,
    NONE,
    Setup,
    State,
    kind_of,
    knows,
    rank_of,
    top_discard,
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
_BITS, _COUNTS = 1 << np.arange(MAX_PLAYERS), np.bitwise_count(np.arange(16))
_DIVISORS = np.array([(1, rivals, 1, 12, 1, 1, 1, 1) for rivals in range(MAX_PLAYERS)], np.float32)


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
    rows = scratch(1, ROWS)[0]
    read_rows(state, setup, seat, state.seen, reveal, rows)
    counts = float_table.count_shown(setup, rows)
    at = float_table.observe_table(state, setup, seat, rows, counts, reveal, out)
    for first in range(0, setup.places, LANES):
        observe_evidence(state, setup, seat, rows, first, out, at + first * _EVIDENCE_WIDTH)
    unseen = count_unseen(state, setup, seat, counts)
    mean = sum_of(unseen * values_of(lanes())) / max(sum_of(unseen), 1)
    at = observe_hands(state, setup, seat, rows, mean, out, at + setup.places * _EVIDENCE_WIDTH)
    put_vector(out, at, NUM_KINDS, cast(unseen, np.float32) / 4)


@inlined
def observe_evidence(
    state: State, setup: Setup, seat: int, rows: Rows, first: int, out: Array, at: int
) -> None:
    """The last row spills a zero over what follows it."""
    top = 1 << rank_of(state, top_discard(state)) - 1 if state.discard_size > 0 else 0
    cards, seen = load(rows.cards, first, LANES), load(rows.seen, first, LANES)
    holders = look_up(setup.owner, load(rows.places, first, LANES))
    rivals, counts = seen & all_seats(setup) & ~(1 << seat), vector(_COUNTS, 0, 16)
    columns = (
        seen & look_up(vector(_BITS, 0, MAX_PLAYERS), holders) != 0,
        look_up(counts, rivals & 15) + look_up(counts, rivals >> 4),
        look_up(state.kept, cards),
        where(cards != NONE, NO_CEILING - look_up(state.ceiling, cards), 0),
        look_up(state.called_with, cards) > 0,
        look_up(vector(state.passed, 0, MAX_CARDS) & top != 0, cards),
        look_up(state.in_stock, cards),
        cards * 0,
    )
    numbers, divisors = scratch(EIGHTS, np.int8), _DIVISORS[setup.players - 1]
    store(numbers, 0, interleave(columns))
    for row in range(min(setup.places - first, LANES)):
        store(out, at + row * _EVIDENCE_WIDTH, fractions(numbers, row, divisors))


@inlined
def count_unseen(state: State, setup: Setup, seat: int, shown: Vector) -> Vector:
    """By kind."""
    is_known = (state.held != NONE) & knows(state, seat, state.held)
    held = (lanes() == kind_of(state, state.held)) & is_known
    gone = vector(state.discarded, 0, LANES) + shown + look_up(shown, lanes() + OTHERS) + held
    return where(lanes() < NUM_KINDS, vector(setup.copies, 0, LANES) - gone, 0)


@inlined
def observe_hands(
    state: State, setup: Setup, seat: int, rows: Rows, mean: float, out: Array, at: int
) -> int:
    """A hidden card counts as the `mean` in a likely total. Pairs are left to the network."""
    own = 0.0
    for places in range(setup.players):
        holder, first = left_of(setup, seat, places), places * setup.slots
        held = (lanes() < setup.slots) & (load(rows.cards, first, LANES) != NONE)
        shown = held & (load(rows.shown, first, LANES) != 0)
        values = where(shown, values_of(load(rows.kinds, first, LANES)), 0)
        known, hidden = state.fines[holder] + sum_of(values), count_bits(bits_of(held & ~shown))
        unlearnt = count_bits(bits_of(held & (load(rows.seen, first, LANES) & 1 << holder == 0)))
        likely = known + hidden * mean
        own = own if places else likely
        totals = known / 20, likely / 30, (own - likely) / 15
        at = put_floats(out, at, (*totals, max_of(values) / 10, hidden / 4, unlearnt / 4))
    return at

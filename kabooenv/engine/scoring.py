"""Totals, calls, and who wins."""

import numpy as np

from cardtable.compiler import Array, compiled, scratch
from cardtable.core.players import NOBODY, all_seats, includes, lowest
from cardtable.core.state import lead
from kabooenv.engine.cards import KIND, KIND_VALUE, RED_KING
from kabooenv.engine.state import MAX_SLOTS, NONE, Setup, State, knows, slots_of

LOST_CALL = 20


@compiled
def total_of(faces: Array, pairs: bool) -> int:
    """K12, without the fines."""
    total = unpaired = 0
    for face in faces:
        kind = KIND[face]
        total += -KIND_VALUE[kind] if unpaired >> kind & 1 else KIND_VALUE[kind]
        if pairs and kind != RED_KING:
            unpaired ^= 1 << kind
    return total


@compiled
def total(state: State, setup: Setup, seat: int) -> int:
    """K12."""
    faces = scratch(MAX_SLOTS, np.uint8)
    size = 0
    for card in slots_of(state, setup, seat):
        if card != NONE:
            faces[size] = state.face[card]
            size += 1
    return total_of(faces[:size], setup.pairs) + int(state.fines[seat])


@compiled
def may_call(state: State, setup: Setup, seat: int) -> bool:
    """K13."""
    if state.caller != NOBODY:
        return False
    if setup.claims:
        return True
    for card in slots_of(state, setup, seat):
        if card != NONE and not knows(state, seat, card):
            return False
    return bool(total(state, setup, seat) <= setup.call_threshold)


@compiled
def call_excess(state: State, setup: Setup) -> int:
    """K13: how far above the threshold the call was made. It was false if this is more than 0."""
    if state.caller == NOBODY or state.auto_called:
        return 0
    called = total_of(state.call_faces[: state.call_size], setup.pairs) + state.call_fines
    return int(max(0, called - setup.call_threshold))


@compiled
def round_winners(state: State, setup: Setup, totals: Array) -> int:
    """K17."""
    caller = 0 if state.caller == NOBODY else 1 << state.caller
    competing = all_seats(setup)
    if call_excess(state, setup) > 0:
        competing &= ~caller
    if setup.callers_only and competing & (caller | state.countered):
        competing &= caller | state.countered
    tied = lowest(totals, competing)
    if tied & caller:
        return caller
    return int(tied & state.countered) if tied & state.countered else tied


@compiled
def score_round(state: State, setup: Setup) -> int:
    """K18: adds the points of this round, and returns its winners."""
    points = state.round_points
    for seat in range(setup.players):
        points[seat] = total(state, setup, seat)
    winners = round_winners(state, setup, points)
    for seat in range(setup.players):
        if includes(winners, seat):
            points[seat] = 0
        elif seat == state.caller or includes(state.countered, seat):
            points[seat] += LOST_CALL
        state.scores[seat] += points[seat]
    state.scored = True
    return winners


@compiled
def score_reward(state: State, setup: Setup, seat: int) -> float:
    return -lead(state.round_points, setup, seat) / LOST_CALL

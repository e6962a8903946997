"""Totals, calls, and who wins."""

import numpy as np

from cardtable.jit import Array, Record, compiled, scratch
from cardtable.seats import NOBODY, all_seats, includes, lowest
from cardtable.state import lead
from kabooenv.cards import KIND, KIND_VALUE, RED_KING
from kabooenv.state import MAX_SLOTS, NONE, knows, slots_of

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
def total(game: Record, setup: Record, seat: int) -> int:
    """K12."""
    faces = scratch(MAX_SLOTS, np.uint8)
    size = 0
    for card in slots_of(game, setup, seat):
        if card != NONE:
            faces[size] = game.face[card]
            size += 1
    return total_of(faces[:size], setup.pairs) + int(game.fines[seat])


@compiled
def may_call(game: Record, setup: Record, seat: int) -> bool:
    """K13."""
    if game.caller != NOBODY:
        return False
    if setup.claims:
        return True
    for card in slots_of(game, setup, seat):
        if card != NONE and not knows(game, seat, card):
            return False
    return bool(total(game, setup, seat) <= setup.call_threshold)


@compiled
def call_excess(game: Record, setup: Record) -> int:
    """K13: how far above the threshold the call was made. It was false if this is more than 0."""
    if game.caller == NOBODY or game.auto_called:
        return 0
    called = total_of(game.call_faces[: game.call_size], setup.pairs) + game.call_fines
    return int(max(0, called - setup.call_threshold))


@compiled
def round_winners(game: Record, setup: Record, totals: Array) -> int:
    """K17."""
    caller = 0 if game.caller == NOBODY else 1 << game.caller
    competing = all_seats(setup)
    if call_excess(game, setup) > 0:
        competing &= ~caller
    if setup.callers_only and competing & (caller | game.countered):
        competing &= caller | game.countered
    tied = lowest(totals, competing)
    if tied & caller:
        return caller
    return int(tied & game.countered) if tied & game.countered else tied


@compiled
def score_round(game: Record, setup: Record) -> int:
    """K18: adds the points of this round, and returns its winners."""
    points = game.round_points
    for seat in range(setup.players):
        points[seat] = total(game, setup, seat)
    winners = round_winners(game, setup, points)
    for seat in range(setup.players):
        if includes(winners, seat):
            points[seat] = 0
        elif seat == game.caller or includes(game.countered, seat):
            points[seat] += LOST_CALL
        game.scores[seat] += points[seat]
    game.scored = True
    return winners


@compiled
def score_reward(game: Record, setup: Record, seat: int) -> float:
    return -lead(game.round_points, setup, seat) / LOST_CALL

"""A rival's cards in a sampled world, beside what its play has told of them."""

import numpy as np

from cardtable.compiler import Array, compiled, inlined
from cardtable.core.players import NOBODY
from cardtable.layout import put_row
from kabooenv.engine.scoring import may_call, total
from kabooenv.engine.state import (
    NONE,
    Question,
    Setup,
    State,
    knows,
    rank_of,
    slots_of,
    value_of,
)

BAND = np.array([0, 0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5])  # by 1 + a card's value
_BANDS = 6


@compiled
def belief_features(world: State, setup: Setup, rival: int, features: Array) -> None:
    at = describe_secrets(world, setup, rival, features)
    at = describe_hand(world, setup, rival, features, at)
    is_placing = world.mover == rival and world.question != Question.START
    turns = min(world.turn / setup.players, 12.0) / 4
    put_row(features, at, (turns, world.caller == rival, world.caller != NOBODY, is_placing))


@inlined
def describe_secrets(world: State, setup: Setup, rival: int, features: Array) -> int:
    """The cards that the rival knows and the player who is asked does not."""
    above = excess = passed = passed_elsewhere = elsewhere = low_elsewhere = 0
    for place in range(setup.places):
        card = world.slots[place]
        if card == NONE or knows(world, world.asked, card) or not knows(world, rival, card):
            continue
        value, rank = value_of(world, card), rank_of(world, card)
        was_passed = world.passed[card] >> rank - 1 & 1
        if setup.owner[place] == rival:
            features[BAND[1 + value] + _BANDS * (world.kept[card] != 0)] += 1
            above += value > world.ceiling[card]
            excess += max(0, value - world.ceiling[card])
            passed += was_passed
        else:
            elsewhere, low_elsewhere = elsewhere + value - 5, low_elsewhere + (value <= 1)
            passed_elsewhere += was_passed
    others = elsewhere / 5, low_elsewhere, passed_elsewhere
    put_row(features, 2 * _BANDS, (above, excess / 4, passed, *others))
    return 2 * _BANDS + 6


@inlined
def describe_hand(world: State, setup: Setup, rival: int, features: Array, at: int) -> int:
    """The rival's hand as the rival knows it."""
    unseen = known = worst = worst_kept = worst_in_view = twins = ranks = 0
    for card in slots_of(world, setup, rival):
        if card == NONE:
            continue
        if not knows(world, rival, card):
            unseen += 1
            continue
        value, rank = value_of(world, card), rank_of(world, card)
        known, worst = known + value, max(worst, value)
        worst_kept = max(worst_kept, value * world.kept[card])
        worst_in_view = max(worst_in_view, value * knows(world, world.asked, card))
        twins, ranks = twins + (ranks >> rank & 1), ranks | 1 << rank
    size = world.hand_sizes[rival] / 2, unseen / 2, unseen == 0
    is_ready = may_call(world, setup, rival)
    sums = min(known, 30) / 10, min(total(world, setup, rival), 8) / 4, is_ready
    put_row(features, at, (*size, *sums, worst / 5, worst_kept / 5, worst_in_view / 5, twins))
    return at + 10

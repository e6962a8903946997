"""A seat's position at the start of a turn before the call, for the value network."""

from cardtable.compiler import Array, compiled, inlined
from cardtable.core.players import left_of, places_from
from cardtable.layout import put_row
from kabooenv.engine.state import (
    NONE,
    Setup,
    State,
    kind_of,
    knows,
    rank_of,
    slots_of,
    top_discard,
    value_of,
)

LOW = 3


@compiled
def value_features(state: State, setup: Setup, seat: int, features: Array) -> None:
    at, ranks = describe_hand(state, setup, seat, features)
    at = describe_knowledge(state, setup, seat, ranks, features, at)
    wait = places_from(setup, state.mover, seat)
    top = value_of(state, top_discard(state)) if state.discard_size > 0 and wait == 0 else 10
    put_row(
        features,
        at,
        (wait == 0, wait / setup.players, max(0, LOW + 1 - top) / 3, setup.players / 4),
    )


@inlined
def describe_hand(state: State, setup: Setup, seat: int, features: Array) -> tuple[int, int]:
    """Returns the next feature's place, and the set of ranks that the seat knows it holds."""
    total, cards = state.fines[seat] + 0, state.hand_sizes[seat]
    unseen = unseen_high = high = twins = ranks = outs = low_total = worst = second = 0
    exposed = exposed_low = red_kings = 0
    for card in slots_of(state, setup, seat):
        if card == NONE:
            continue
        value, known, rank = value_of(state, card), knows(state, seat, card), rank_of(state, card)
        watched = state.seen[card] & ~(1 << seat) != 0
        total, low_total = total + value, low_total + value * (value <= LOW)
        worst, second = max(worst, value), max(second, min(worst, value))
        unseen, unseen_high = unseen + (not known), unseen_high + (not known and value > LOW)
        exposed, exposed_low = exposed + watched, exposed_low + (watched and value <= 1)
        red_kings += value < 0
        if known:
            high += value > LOW
            twins += ranks >> rank & 1
            outs += state.stock[kind_of(state, card)] * (value > 1)
            ranks |= 1 << rank
    ready = unseen == 0 and total <= LOW
    size = cards / 2, cards == 1, cards == 2, unseen / 2, unseen == 0, unseen_high / 2, high / 2
    sums = min(total, 40) / 10, min(total, 8) / 4, low_total / 3, worst / 5, second / 5
    near = ready, ready * total / 2, total - worst <= 1, total - worst <= LOW, red_kings
    put_row(features, 0, (*size, *sums, *near, twins, outs / 4, exposed / 2, exposed_low))
    return 21, ranks


@inlined
def describe_knowledge(
    state: State, setup: Setup, seat: int, ranks: int, features: Array, at: int
) -> int:
    """What the seat knows of other hands, and what of theirs would let it tap."""
    known = private = low = outs = shared = feeders = 0
    fewest = setup.slots + 0
    for places in range(1, setup.players):
        holder = left_of(setup, seat, places)
        fewest = min(fewest, state.hand_sizes[holder])
        for card in slots_of(state, setup, holder):
            if card == NONE:
                continue
            matches = ranks >> rank_of(state, card) & 1
            feeders += matches * (value_of(state, card) > LOW)
            if knows(state, seat, card):
                known, private = known + 1, private + (not knows(state, holder, card))
                low, shared = low + (value_of(state, card) <= 1), shared + matches
                outs += state.stock[kind_of(state, card)]
    put_row(features, at, (known / 2, private, low, outs / 4, shared, feeders, fewest / 2))
    return at + 7

"""How the heuristic sizes up a table, from what the player who is asked knows.

The *cost* of a card is how much it keeps its holder from winning. A player wants their own costs
low and their rivals' high.
"""

import numpy as np

from cardtable.compiler import Record, compiled, inlined, record
from cardtable.core.players import MAX_PLAYERS, NOBODY
from kabooenv.engine.cards import HIGHEST_VALUE, JOKER, KIND_VALUE, NUM_KINDS, RED_KING
from kabooenv.engine.legal import may_name
from kabooenv.engine.state import MAX_PLACES, NONE, Setup, State, kind_of, knows, rank_of, value_of

BELIEF = record(
    me=np.int64,
    count=np.int64,  # of the cards on the table; the player's own come first
    own=np.int64,
    places=(np.int8, MAX_PLACES),
    holders=(np.int8, MAX_PLACES),
    values=(np.float32, MAX_PLACES),  # known or estimated
    costs=(np.float32, MAX_PLACES),
    totals=(np.float32, MAX_PLAYERS),
    unseen=(np.int8, MAX_PLAYERS),
    stakes=(np.float32, MAX_PLAYERS),  # the gain from one more point of cost in each hand
    taps=(np.float32, JOKER + 1),  # by rank: the gain from a tap window
    own_kinds=(np.int8, NUM_KINDS),
    worst=np.float32,  # the highest cost in the player's own hand
)


@compiled
def evaluate(state: State, setup: Setup, params: Record, belief: Record) -> None:
    """Fills a belief of zeros."""
    belief.me = state.asked
    note_hand(state, setup, params, belief, belief.me)
    belief.own = belief.count
    for seat in range(setup.players):
        if seat != belief.me:
            note_hand(state, setup, params, belief, seat)
    if setup.pairs:
        note_pairs(state, setup, params, belief)
    weigh_rivals(state, setup, params, belief)
    weigh_taps(state, setup, params, belief)


@inlined
def card_at(state: State, belief: Record, at: int) -> int:
    return state.slots[belief.places[at]]


@compiled
def note_hand(state: State, setup: Setup, params: Record, belief: Record, seat: int) -> None:
    belief.totals[seat] = state.fines[seat]
    for place in range(seat * setup.slots, (seat + 1) * setup.slots):
        card, at = state.slots[place], belief.count
        if card != NONE:
            value = estimate(state, setup, params, belief.me, card)
            belief.places[at], belief.holders[at], belief.values[at] = place, seat, value
            belief.costs[at] = cost_to(state, setup, params, seat, card, value)
            if knows(state, belief.me, card):
                belief.costs[at] -= outs_gain(state, params, kind_of(state, card))
            belief.totals[seat] += value
            belief.unseen[seat] += not knows(state, belief.me, card)
            belief.count += 1


@inlined
def estimate(state: State, setup: Setup, params: Record, me: int, card: int) -> float:
    if knows(state, me, card):
        return float(value_of(state, card))
    value = params.kept_value if state.kept[card] else params.unknown_value
    if state.ceiling[card] < HIGHEST_VALUE:
        value = min(value, params.ceiling_share * (state.ceiling[card] + 0.5))
    if state.called_with[card]:
        value = min(value, (min(setup.call_threshold, 7) - 1.0) / state.call_size)
    return value


@inlined
def plain_cost(state: State, setup: Setup, params: Record, value: float) -> float:
    """The cost of a card that only its holder knows."""
    if state.caller != NOBODY:
        return value
    excess = max(0.0, value - setup.call_threshold - params.knee)
    return params.any_card + value - excess * (1.0 - params.past_knee)


@inlined
def outs_gain(state: State, params: Record, kind: int) -> float:
    return params.outs * state.stock[kind] * (state.caller == NOBODY and kind != RED_KING)


@inlined
def cost_to(
    state: State, setup: Setup, params: Record, holder: int, card: int, value: float
) -> float:
    cost = plain_cost(state, setup, params, value)
    if state.caller == NOBODY:
        cost += params.unseen_by_holder * (not knows(state, holder, card))
        cost += params.seen_by_others * (state.seen[card] & ~(1 << holder) != 0)
    return cost


@compiled
def note_pairs(state: State, setup: Setup, params: Record, belief: Record) -> None:
    """K12: losing one card of a pair brings back the value of the other."""
    for at in range(belief.own):
        if knows(state, belief.me, card_at(state, belief, at)):
            belief.own_kinds[kind_of(state, card_at(state, belief, at))] += 1
    belief.own_kinds[RED_KING] = 0
    for at in range(belief.own):
        card = card_at(state, belief, at)
        if knows(state, belief.me, card) and is_paired(belief, kind_of(state, card)):
            belief.values[at] = -belief.values[at]
            belief.costs[at] = plain_cost(state, setup, params, belief.values[at])
    for kind in range(NUM_KINDS):
        belief.totals[belief.me] -= belief.own_kinds[kind] // 2 * 2 * KIND_VALUE[kind]


@inlined
def is_paired(belief: Record, kind: int) -> bool:
    return belief.own_kinds[kind] > 0 and belief.own_kinds[kind] % 2 == 0


@inlined
def added_value(belief: Record, kind: int) -> float:
    """How a card of this kind would change the player's total."""
    return float(-KIND_VALUE[kind] if belief.own_kinds[kind] % 2 else KIND_VALUE[kind])


@inlined
def best_rival(setup: Setup, belief: Record) -> int:
    best = NOBODY
    for seat in range(setup.players):
        if seat != belief.me and (best == NOBODY or belief.totals[seat] < belief.totals[best]):
            best = seat
    return best


@inlined
def weigh_rivals(state: State, setup: Setup, params: Record, belief: Record) -> None:
    for seat in range(setup.players):
        belief.stakes[seat] = params.rival
    belief.stakes[best_rival(setup, belief)] += params.leader
    if state.caller != NOBODY:
        belief.stakes[state.caller] = params.caller
    belief.stakes[belief.me] = -1.0


@inlined
def weigh_taps(state: State, setup: Setup, params: Record, belief: Record) -> None:
    """A tap of one's own card is rid of it; a tap of another's is rid of one's worst."""
    for at in range(belief.own):
        belief.worst = max(belief.worst, belief.costs[at])
    for at in range(belief.count):
        card, holder = card_at(state, belief, at), belief.holders[at]
        if not knows(state, belief.me, card):
            continue
        gain = 0.0
        if at < belief.own:
            gain = own_tap_gain(params, belief, at)
        elif may_name(state, setup, belief.me, holder):
            gain = params.other_tap * max(0.0, other_tap_gain(belief, at))
        if at >= belief.own and knows(state, holder, card):
            feeding = params.feeding + params.feeding_short / state.hand_sizes[holder]
            gain = gain * params.contested_tap - feeding * belief.stakes[holder] * belief.costs[at]
        belief.taps[rank_of(state, card)] += gain


@inlined
def own_tap_gain(params: Record, belief: Record, at: int) -> float:
    return params.own_tap * max(0.0, belief.costs[at])


@inlined
def other_tap_gain(belief: Record, at: int) -> float:
    return belief.worst + belief.stakes[belief.holders[at]] * (belief.worst - belief.costs[at])


@inlined
def moving_gain(
    state: State, setup: Setup, params: Record, belief: Record, at: int, receiver: int
) -> float:
    """The gain from one card of the table going to another hand."""
    card = card_at(state, belief, at)
    value = float(value_of(state, card)) if knows(state, belief.me, card) else belief.values[at]
    cost = cost_to(state, setup, params, receiver, card, value)
    return belief.stakes[receiver] * cost - belief.stakes[belief.holders[at]] * belief.costs[at]

"""How the heuristic sizes up a table, from what the player who is asked knows.

The *cost* of a card is how much it keeps its holder from winning. A player wants their own costs
low and their rivals' high.
"""

import numpy as np

from cardtable.jit import Record, compiled, inlined, record
from cardtable.seats import MAX_PLAYERS, NOBODY
from kabooenv.cards import HIGHEST_VALUE, JOKER, KIND, KIND_VALUE, NUM_KINDS, RED_KING
from kabooenv.legal import may_name
from kabooenv.state import MAX_PLACES, NONE, knows, rank_of, value_of

MIND = record(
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
def survey(game: Record, setup: Record, style: Record, mind: Record) -> None:
    """Fills a mind of zeros."""
    mind.me = game.asked
    note_hand(game, setup, style, mind, mind.me)
    mind.own = mind.count
    for seat in range(setup.players):
        if seat != mind.me:
            note_hand(game, setup, style, mind, seat)
    if setup.pairs:
        note_pairs(game, setup, style, mind)
    weigh_rivals(game, setup, style, mind)
    weigh_taps(game, setup, style, mind)


@inlined
def card_at(game: Record, mind: Record, at: int) -> int:
    return game.slots[mind.places[at]]


@compiled
def note_hand(game: Record, setup: Record, style: Record, mind: Record, seat: int) -> None:
    mind.totals[seat] = game.fines[seat]
    for place in range(seat * setup.slots, (seat + 1) * setup.slots):
        card, at = game.slots[place], mind.count
        if card != NONE:
            value = estimate(game, setup, style, mind.me, card)
            mind.places[at], mind.holders[at], mind.values[at] = place, seat, value
            mind.costs[at] = cost_to(game, setup, style, seat, card, value)
            if knows(game, mind.me, card):
                mind.costs[at] -= outs_gain(game, style, KIND[game.face[card]])
            mind.totals[seat] += value
            mind.unseen[seat] += not knows(game, mind.me, card)
            mind.count += 1


@inlined
def estimate(game: Record, setup: Record, style: Record, me: int, card: int) -> float:
    if knows(game, me, card):
        return float(value_of(game, card))
    value = style.kept_value if game.kept[card] else style.unknown_value
    if game.ceiling[card] < HIGHEST_VALUE:
        value = min(value, style.ceiling_share * (game.ceiling[card] + 0.5))
    if game.called_with[card]:
        value = min(value, (min(setup.call_threshold, 7) - 1.0) / game.call_size)
    return value


@inlined
def plain_cost(game: Record, setup: Record, style: Record, value: float) -> float:
    """The cost of a card that only its holder knows."""
    if game.caller != NOBODY:
        return value
    excess = max(0.0, value - setup.call_threshold - style.knee)
    return style.any_card + value - excess * (1.0 - style.past_knee)


@inlined
def outs_gain(game: Record, style: Record, kind: int) -> float:
    return style.outs * game.stock[kind] * (game.caller == NOBODY and kind != RED_KING)


@inlined
def cost_to(
    game: Record, setup: Record, style: Record, holder: int, card: int, value: float
) -> float:
    cost = plain_cost(game, setup, style, value)
    if game.caller == NOBODY:
        cost += style.unseen_by_holder * (not knows(game, holder, card))
        cost += style.seen_by_others * (game.seen[card] & ~(1 << holder) != 0)
    return cost


@compiled
def note_pairs(game: Record, setup: Record, style: Record, mind: Record) -> None:
    """K12: losing one card of a pair brings back the value of the other."""
    for at in range(mind.own):
        if knows(game, mind.me, card_at(game, mind, at)):
            mind.own_kinds[KIND[game.face[card_at(game, mind, at)]]] += 1
    mind.own_kinds[RED_KING] = 0
    for at in range(mind.own):
        card = card_at(game, mind, at)
        if knows(game, mind.me, card) and is_paired(mind, KIND[game.face[card]]):
            mind.values[at] = -mind.values[at]
            mind.costs[at] = plain_cost(game, setup, style, mind.values[at])
    for kind in range(NUM_KINDS):
        mind.totals[mind.me] -= mind.own_kinds[kind] // 2 * 2 * KIND_VALUE[kind]


@inlined
def is_paired(mind: Record, kind: int) -> bool:
    return mind.own_kinds[kind] > 0 and mind.own_kinds[kind] % 2 == 0


@inlined
def added_value(mind: Record, kind: int) -> float:
    """How a card of this kind would change the player's total."""
    return float(-KIND_VALUE[kind] if mind.own_kinds[kind] % 2 else KIND_VALUE[kind])


@inlined
def best_rival(setup: Record, mind: Record) -> int:
    best = NOBODY
    for seat in range(setup.players):
        if seat != mind.me and (best == NOBODY or mind.totals[seat] < mind.totals[best]):
            best = seat
    return best


@inlined
def weigh_rivals(game: Record, setup: Record, style: Record, mind: Record) -> None:
    for seat in range(setup.players):
        mind.stakes[seat] = style.rival
    mind.stakes[best_rival(setup, mind)] += style.leader
    if game.caller != NOBODY:
        mind.stakes[game.caller] = style.caller
    mind.stakes[mind.me] = -1.0


@inlined
def weigh_taps(game: Record, setup: Record, style: Record, mind: Record) -> None:
    """A tap of one's own card is rid of it; a tap of another's is rid of one's worst."""
    for at in range(mind.own):
        mind.worst = max(mind.worst, mind.costs[at])
    for at in range(mind.count):
        card, holder = card_at(game, mind, at), mind.holders[at]
        if not knows(game, mind.me, card):
            continue
        gain = 0.0
        if at < mind.own:
            gain = own_tap_gain(style, mind, at)
        elif may_name(game, setup, mind.me, holder):
            gain = style.other_tap * max(0.0, other_tap_gain(mind, at))
        if at >= mind.own and knows(game, holder, card):
            feeding = style.feeding + style.feeding_short / game.hand_sizes[holder]
            gain = gain * style.contested_tap - feeding * mind.stakes[holder] * mind.costs[at]
        mind.taps[rank_of(game, card)] += gain


@inlined
def own_tap_gain(style: Record, mind: Record, at: int) -> float:
    return style.own_tap * max(0.0, mind.costs[at])


@inlined
def other_tap_gain(mind: Record, at: int) -> float:
    return mind.worst + mind.stakes[mind.holders[at]] * (mind.worst - mind.costs[at])


@inlined
def moving_gain(
    game: Record, setup: Record, style: Record, mind: Record, at: int, receiver: int
) -> float:
    """The gain from one card of the table going to another hand."""
    card = card_at(game, mind, at)
    value = float(value_of(game, card)) if knows(game, mind.me, card) else mind.values[at]
    cost = cost_to(game, setup, style, receiver, card, value)
    return mind.stakes[receiver] * cost - mind.stakes[mind.holders[at]] * mind.costs[at]

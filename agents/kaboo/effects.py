"""How the heuristic uses the effects of K9. Cards are indices into its `BELIEF`."""

from agents.kaboo.evaluation import card_at, moving_gain
from cardtable.compiler import Record, compiled, inlined
from cardtable.core.players import NOBODY
from kabooenv.engine.cards import JACK, KING, QUEEN
from kabooenv.engine.legal import may_name
from kabooenv.engine.state import NONE, Setup, State, knows

NO_GAIN = -1e9


@compiled
def effect_gain(state: State, setup: Setup, params: Record, belief: Record, rank: int) -> float:
    if JACK <= rank <= KING:
        return params.swap * max(0.0, best_swap(state, setup, params, belief, rank)[0])
    if 7 <= rank <= 10:
        own = rank <= 8
        if best_peek(state, setup, params, belief, own) != NONE:
            return sight_gain(state, params, own)
    return 0.0


@inlined
def sight_gain(state: State, params: Record, own: bool) -> float:
    gain = params.peek_own if own else params.peek_other
    return gain if state.caller == NOBODY else params.last_sight * gain


@compiled
def best_peek(state: State, setup: Setup, params: Record, belief: Record, own: bool) -> int:
    best, best_gain = NONE, NO_GAIN
    for at in range(belief.own) if own else range(belief.own, belief.count):
        card, holder = card_at(state, belief, at), belief.holders[at]
        if not knows(state, belief.me, card) and may_name(state, setup, belief.me, holder):
            gain = belief.stakes[holder] + params.peek_at_unseen * (not knows(state, holder, card))
            gain += 0.1 * (1.0 if own else params.peek_at_high) * belief.values[at]
            if gain > best_gain:
                best, best_gain = at, gain
    return best


@inlined
def swap_gain(
    state: State, setup: Setup, params: Record, belief: Record, one: int, other: int
) -> float:
    if belief.holders[one] == belief.holders[other]:
        return 0.0
    there = moving_gain(state, setup, params, belief, one, belief.holders[other])
    return there + moving_gain(state, setup, params, belief, other, belief.holders[one])


@inlined
def pair_gain(
    state: State, setup: Setup, params: Record, belief: Record, rank: int, one: int, other: int
) -> float:
    """The gain from naming these two cards, with what a queen or a king lets one see."""
    gain = swap_gain(state, setup, params, belief, one, other)
    sees_one = not knows(state, belief.me, card_at(state, belief, one))
    sees_other = not knows(state, belief.me, card_at(state, belief, other))
    if rank == JACK:
        return gain
    if one < belief.own <= other and sees_other:
        gain += params.queen_sight * sight_gain(state, params, True)
    if rank == QUEEN:
        return gain
    looking = sees_one * sight_gain(state, params, one < belief.own)
    looking += sees_other * sight_gain(state, params, other < belief.own)
    choice = (
        params.king_choice
        * (sees_one + sees_other)
        * (belief.holders[one] != belief.holders[other])
    )
    return max(gain, looking) + choice


@compiled
def best_swap(
    state: State, setup: Setup, params: Record, belief: Record, rank: int
) -> tuple[float, int, int]:
    """The best two cards to name, and the gain. Keeps to the first, if that is named already."""
    best = NO_GAIN, NONE, NONE
    named = state.first_place != NONE
    for one in range(belief.own if rank == QUEEN else belief.count):
        if named and belief.places[one] != state.first_place:
            continue
        if not may_name(state, setup, belief.me, belief.holders[one]):
            continue
        for other in range(belief.own if rank == QUEEN else 0 if named else one + 1, belief.count):
            if other != one and may_name(state, setup, belief.me, belief.holders[other]):
                gain = pair_gain(state, setup, params, belief, rank, one, other)
                if gain > best[0]:
                    best = gain, one, other
    return best

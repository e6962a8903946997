"""Kaboo's `heuristic`: plays each question for the best gain in costs. See `evaluation`."""

from agents.kaboo.effects import NO_GAIN, best_peek, best_swap, effect_gain, swap_gain
from agents.kaboo.evaluation import (
    BELIEF,
    added_value,
    best_rival,
    card_at,
    evaluate,
    moving_gain,
    other_tap_gain,
    outs_gain,
    own_tap_gain,
    plain_cost,
)
from cardtable.compiler import Array, Record, compiled, inlined, scratch
from cardtable.core.players import NOBODY, includes
from kabooenv.engine.cards import KIND_RANK, KING, NUM_KINDS
from kabooenv.engine.legal import may_name
from kabooenv.engine.scoring import may_call
from kabooenv.engine.state import (
    NONE,
    Action,
    PutBack,
    Question,
    Setup,
    State,
    kind_of,
    knows,
    naming,
    owner,
    rank_of,
    top_discard,
    value_of,
)
from kabooenv.engine.table import can_draw


@compiled
def choose(state: State, setup: Setup, rng: Record, param_sets: Array) -> int:
    question, params = state.question, param_sets[int(setup.players > 2)]
    is_tap = question in (Question.TAP, Question.TAP_AGAIN)
    if is_tap and state.caller == NOBODY and not knows_a_match(state, setup):
        return Action.PASS.value
    belief = scratch(1, BELIEF)[0]
    evaluate(state, setup, params, belief)
    if question == Question.START:
        return start_turn(state, setup, params, belief)
    if question == Question.PLACE:
        return place(state, setup, params, belief)
    if question == Question.KING_SWAP:
        return finish_king(state, setup, params, belief)
    if is_tap:
        chosen = tap(state, setup, params, belief)
    elif question == Question.GIVE:
        chosen = give(state, setup, params, belief)
    else:
        chosen = use_effect(state, setup, params, belief)
    return Action.PASS.value if chosen == NONE else naming(setup, belief.me, belief.places[chosen])


@inlined
def knows_a_match(state: State, setup: Setup) -> bool:
    rank, me, found = rank_of(state, top_discard(state)), state.asked, False
    for slot in state.slots[: setup.places]:
        card = max(slot, 0)
        found |= (slot != NONE) & knows(state, me, card) & (rank_of(state, card) == rank)
    return found


# A turn


@compiled
def start_turn(state: State, setup: Setup, params: Record, belief: Record) -> int:
    if state.caller == NOBODY and should_call(state, setup, params, belief):
        return Action.KABOO.value
    if state.caller != NOBODY and should_counter(state, setup, belief):
        return Action.COUNTER.value
    if not can_draw(state):
        return Action.TAKE.value
    if state.discard_size > 0:
        taking = best_slot(state, setup, params, belief, kind_of(state, top_discard(state)))[0]
        if setup.put_back == PutBack.EFFECT:
            taking = max(taking, discard_gain(state, setup, params, belief, top_discard(state)))
        if taking > draw_gain(state, setup, params, belief):
            return Action.TAKE.value
    return Action.DRAW.value


@inlined
def should_call(state: State, setup: Setup, params: Record, belief: Record) -> bool:
    if belief.unseen[belief.me] or belief.totals[belief.me] > setup.call_threshold:
        return False
    rival = best_rival(setup, belief)
    margin = params.call_margin + params.call_doubt * belief.unseen[rival]
    margin += max(
        0.0, belief.totals[belief.me] - 3.0
    )  # a high hand is easy to undercut in one turn
    margin += params.call_total * belief.totals[belief.me]
    margin += params.call_short / max(1, state.hand_sizes[rival])
    is_ahead = belief.totals[belief.me] + margin <= belief.totals[rival]
    return (is_ahead or belief.totals[belief.me] <= 0) and may_call(state, setup, belief.me)


@inlined
def should_counter(state: State, setup: Setup, belief: Record) -> bool:
    """K17: a counter pays only if it is the one way to compete."""
    return setup.callers_only and belief.totals[belief.me] < belief.totals[state.caller] + 2.0


@inlined
def draw_gain(state: State, setup: Setup, params: Record, belief: Record) -> float:
    relief = NO_GAIN
    for at in range(belief.own):
        relief = max(relief, replacing_gain(state, params, belief, at))
    total = cards = 0.0
    for kind in range(NUM_KINDS):
        keeping = relief - plain_cost(state, setup, params, added_value(belief, kind))
        total += state.stock[kind] * max(keeping, belief.taps[KIND_RANK[kind]])
        cards += state.stock[kind]
    effects = params.draw + params.draw_blind * (belief.unseen[belief.me] > 0)
    return total / max(cards, 1.0) + (effects if state.caller == NOBODY else params.last_draw)


@inlined
def place(state: State, setup: Setup, params: Record, belief: Record) -> int:
    keeping, at = best_slot(state, setup, params, belief, kind_of(state, state.held))
    has_effect = not state.held_was_taken or setup.put_back == PutBack.EFFECT
    if has_effect and discard_gain(state, setup, params, belief, state.held) >= keeping:
        return Action.DISCARD.value
    return naming(setup, belief.me, belief.places[at])


@compiled
def best_slot(
    state: State, setup: Setup, params: Record, belief: Record, kind: int
) -> tuple[float, int]:
    """The best own card to replace by one of this kind, and the gain."""
    best = NO_GAIN, 0
    for at in range(belief.own):
        card, value = card_at(state, belief, at), added_value(belief, kind)
        is_known = knows(state, belief.me, card)
        if is_known and kind_of(state, card) == kind:
            value = belief.values[at]
        cost = plain_cost(state, setup, params, value) - outs_gain(state, params, kind)
        gain = replacing_gain(state, params, belief, at) - cost
        if is_known and rank_of(state, card) == KIND_RANK[kind]:
            gain += params.own_tap * max(0.0, cost)  # the new card can be tapped at once
        is_low = belief.totals[belief.me] - belief.values[at] + value <= min(
            setup.call_threshold, 5
        )
        if state.caller == NOBODY and is_low and belief.unseen[belief.me] == (not is_known):
            gain += params.ready * (not is_known or value < belief.values[at])
        if gain > best[0]:
            best = gain, at
    return best


@inlined
def replacing_gain(state: State, params: Record, belief: Record, at: int) -> float:
    """The gain from discarding an own card, with the taps that this allows."""
    card = card_at(state, belief, at)
    if not knows(state, belief.me, card):
        return belief.costs[at] + params.blind_discard * belief.worst * (
            belief.own - belief.unseen[belief.me]
        )
    taps = belief.taps[rank_of(state, card)] - own_tap_gain(params, belief, at)
    return belief.costs[at] + taps - leaving_loss(state, params, value_of(state, card))


@inlined
def discard_gain(state: State, setup: Setup, params: Record, belief: Record, card: int) -> float:
    rank = rank_of(state, card)
    gain = belief.taps[rank] + effect_gain(state, setup, params, belief, rank)
    return gain - leaving_loss(state, params, value_of(state, card))


@inlined
def leaving_loss(state: State, params: Record, value: int) -> float:
    """The next player may take a low discard."""
    is_last_turn = state.caller != NOBODY and not state.yet_to_move
    return 0.0 if is_last_turn else params.low_discard * max(0.0, params.low - value)


# Effects


@inlined
def use_effect(state: State, setup: Setup, params: Record, belief: Record) -> int:
    if state.question in (Question.PEEK_OWN, Question.PEEK_OTHER):
        return best_peek(state, setup, params, belief, state.question == Question.PEEK_OWN)
    gain, one, other = best_swap(state, setup, params, belief, rank_of(state, top_discard(state)))
    if state.first_place != NONE:
        return other
    return one if gain > params.least_swap or state.question == Question.KING_FIRST else NONE


@inlined
def finish_king(state: State, setup: Setup, params: Record, belief: Record) -> int:
    one = other = 0
    for at in range(belief.count):
        one = at if belief.places[at] == state.first_place else one
        other = at if belief.places[at] == state.second_place else other
    swaps = swap_gain(state, setup, params, belief, one, other) > 0
    return Action.SWAP.value if swaps else Action.PASS.value


# Tapping


@inlined
def tap(state: State, setup: Setup, params: Record, belief: Record) -> int:
    rank = rank_of(state, top_discard(state))
    best, best_gain = NONE, 0.0
    for at in range(belief.count):
        card = card_at(state, belief, at)
        is_match = knows(state, belief.me, card) and rank_of(state, card) == rank
        if is_match and may_name(state, setup, belief.me, belief.holders[at]):
            gain = own_match_gain(state, card) if at < belief.own else other_tap_gain(belief, at)
            if gain > best_gain:
                best, best_gain = at, gain
    if best == NONE and not setup.known_taps and is_desperate(state, setup, params, belief):
        return blind_tap(state, setup, belief, rank)
    return best


@inlined
def own_match_gain(state: State, card: int) -> float:
    """Own cards go first, but for a red king, which is worth keeping."""
    return 0.0 if value_of(state, card) < 0 else -NO_GAIN


@inlined
def is_desperate(state: State, setup: Setup, params: Record, belief: Record) -> bool:
    """Whether the round is all but lost, and points do not matter."""
    if state.caller == NOBODY or includes(state.yet_to_move, belief.me):
        return False
    behind = belief.totals[belief.me] - belief.totals[best_rival(setup, belief)]
    return behind > params.despair and setup.rounds == 1 and not setup.score_reward


@inlined
def blind_tap(state: State, setup: Setup, belief: Record, rank: int) -> int:
    """The unseen card whose estimate is nearest to the rank; on a tie, the caller's."""
    best, best_miss = NONE, -NO_GAIN
    for at in range(belief.count):
        holder = belief.holders[at]
        if not knows(state, belief.me, card_at(state, belief, at)):
            miss = abs(belief.values[at] - (0 if rank >= KING else rank)) - belief.stakes[holder]
            if miss < best_miss and may_name(state, setup, belief.me, holder):
                best, best_miss = at, miss
    return best


@inlined
def give(state: State, setup: Setup, params: Record, belief: Record) -> int:
    best, best_gain = NONE, 0.0
    for at in range(belief.own):
        gain = moving_gain(state, setup, params, belief, at, owner(setup, state.first_place))
        if gain > best_gain:
            best, best_gain = at, gain
    return best

"""Kaboo's `heuristic`: plays each question for the best gain in costs. See `judgement`."""

from agents.kaboo.effects import NO_GAIN, best_peek, best_swap, effect_gain, swap_gain
from agents.kaboo.judgement import (
    MIND,
    added_value,
    best_rival,
    card_at,
    moving_gain,
    other_tap_gain,
    outs_gain,
    own_tap_gain,
    plain_cost,
    survey,
)
from cardtable.jit import Array, Record, compiled, inlined, scratch
from cardtable.seats import NOBODY, includes
from kabooenv.cards import KIND, KIND_RANK, KING, NUM_KINDS
from kabooenv.legal import may_name
from kabooenv.options import PutBack
from kabooenv.scoring import may_call
from kabooenv.state import (
    NONE,
    Action,
    Question,
    knows,
    naming,
    owner,
    rank_of,
    top_discard,
    value_of,
)
from kabooenv.table import can_draw


@compiled
def choose(game: Record, setup: Record, dice: Record, styles: Array) -> int:
    question, style = game.question, styles[int(setup.players > 2)]
    is_tap = question in (Question.TAP, Question.TAP_AGAIN)
    if is_tap and game.caller == NOBODY and not knows_a_match(game, setup):
        return Action.PASS.value
    mind = scratch(1, MIND)[0]
    survey(game, setup, style, mind)
    if question == Question.START:
        return start_turn(game, setup, style, mind)
    if question == Question.PLACE:
        return place(game, setup, style, mind)
    if question == Question.KING_SWAP:
        return finish_king(game, setup, style, mind)
    if is_tap:
        chosen = tap(game, setup, style, mind)
    elif question == Question.GIVE:
        chosen = give(game, setup, style, mind)
    else:
        chosen = use_effect(game, setup, style, mind)
    return Action.PASS.value if chosen == NONE else naming(setup, mind.me, mind.places[chosen])


@inlined
def knows_a_match(game: Record, setup: Record) -> bool:
    rank, me, found = rank_of(game, top_discard(game)), game.asked, False
    for slot in game.slots[: setup.places]:
        card = max(slot, 0)
        found |= (slot != NONE) & knows(game, me, card) & (rank_of(game, card) == rank)
    return found


# A turn


@compiled
def start_turn(game: Record, setup: Record, style: Record, mind: Record) -> int:
    if game.caller == NOBODY and should_call(game, setup, style, mind):
        return Action.KABOO.value
    if game.caller != NOBODY and should_counter(game, setup, mind):
        return Action.COUNTER.value
    if not can_draw(game):
        return Action.TAKE.value
    if game.discard_size > 0:
        taking = best_slot(game, setup, style, mind, KIND[game.face[top_discard(game)]])[0]
        if setup.put_back == PutBack.EFFECT:
            taking = max(taking, discard_gain(game, setup, style, mind, top_discard(game)))
        if taking > draw_gain(game, setup, style, mind):
            return Action.TAKE.value
    return Action.DRAW.value


@inlined
def should_call(game: Record, setup: Record, style: Record, mind: Record) -> bool:
    if mind.unseen[mind.me] or mind.totals[mind.me] > setup.call_threshold:
        return False
    rival = best_rival(setup, mind)
    margin = style.call_margin + style.call_doubt * mind.unseen[rival]
    margin += max(0.0, mind.totals[mind.me] - 3.0)  # a high hand is easy to undercut in one turn
    margin += style.call_total * mind.totals[mind.me]
    margin += style.call_short / max(1, game.hand_sizes[rival])
    is_ahead = mind.totals[mind.me] + margin <= mind.totals[rival]
    return (is_ahead or mind.totals[mind.me] <= 0) and may_call(game, setup, mind.me)


@inlined
def should_counter(game: Record, setup: Record, mind: Record) -> bool:
    """K17: a counter pays only if it is the one way to compete."""
    return setup.callers_only and mind.totals[mind.me] < mind.totals[game.caller] + 2.0


@inlined
def draw_gain(game: Record, setup: Record, style: Record, mind: Record) -> float:
    relief = NO_GAIN
    for at in range(mind.own):
        relief = max(relief, replacing_gain(game, style, mind, at))
    total = cards = 0.0
    for kind in range(NUM_KINDS):
        keeping = relief - plain_cost(game, setup, style, added_value(mind, kind))
        total += game.stock[kind] * max(keeping, mind.taps[KIND_RANK[kind]])
        cards += game.stock[kind]
    effects = style.draw + style.draw_blind * (mind.unseen[mind.me] > 0)
    return total / max(cards, 1.0) + (effects if game.caller == NOBODY else style.last_draw)


@inlined
def place(game: Record, setup: Record, style: Record, mind: Record) -> int:
    keeping, at = best_slot(game, setup, style, mind, KIND[game.face[game.held]])
    has_effect = not game.held_was_taken or setup.put_back == PutBack.EFFECT
    if has_effect and discard_gain(game, setup, style, mind, game.held) >= keeping:
        return Action.DISCARD.value
    return naming(setup, mind.me, mind.places[at])


@compiled
def best_slot(
    game: Record, setup: Record, style: Record, mind: Record, kind: int
) -> tuple[float, int]:
    """The best own card to replace by one of this kind, and the gain."""
    best = NO_GAIN, 0
    for at in range(mind.own):
        card, value = card_at(game, mind, at), added_value(mind, kind)
        is_known = knows(game, mind.me, card)
        if is_known and KIND[game.face[card]] == kind:
            value = mind.values[at]
        cost = plain_cost(game, setup, style, value) - outs_gain(game, style, kind)
        gain = replacing_gain(game, style, mind, at) - cost
        if is_known and rank_of(game, card) == KIND_RANK[kind]:
            gain += style.own_tap * max(0.0, cost)  # the new card can be tapped at once
        is_low = mind.totals[mind.me] - mind.values[at] + value <= min(setup.call_threshold, 5)
        if game.caller == NOBODY and is_low and mind.unseen[mind.me] == (not is_known):
            gain += style.ready * (not is_known or value < mind.values[at])
        if gain > best[0]:
            best = gain, at
    return best


@inlined
def replacing_gain(game: Record, style: Record, mind: Record, at: int) -> float:
    """The gain from discarding an own card, with the taps that this allows."""
    card = card_at(game, mind, at)
    if not knows(game, mind.me, card):
        return mind.costs[at] + style.blind_discard * mind.worst * (mind.own - mind.unseen[mind.me])
    taps = mind.taps[rank_of(game, card)] - own_tap_gain(style, mind, at)
    return mind.costs[at] + taps - leaving_loss(game, style, value_of(game, card))


@inlined
def discard_gain(game: Record, setup: Record, style: Record, mind: Record, card: int) -> float:
    rank = rank_of(game, card)
    gain = mind.taps[rank] + effect_gain(game, setup, style, mind, rank)
    return gain - leaving_loss(game, style, value_of(game, card))


@inlined
def leaving_loss(game: Record, style: Record, value: int) -> float:
    """The next player may take a low discard."""
    is_last_turn = game.caller != NOBODY and not game.yet_to_move
    return 0.0 if is_last_turn else style.low_discard * max(0.0, style.low - value)


# Effects


@inlined
def use_effect(game: Record, setup: Record, style: Record, mind: Record) -> int:
    if game.question in (Question.PEEK_OWN, Question.PEEK_OTHER):
        return best_peek(game, setup, style, mind, game.question == Question.PEEK_OWN)
    gain, one, other = best_swap(game, setup, style, mind, rank_of(game, top_discard(game)))
    if game.first_place != NONE:
        return other
    return one if gain > style.least_swap or game.question == Question.KING_FIRST else NONE


@inlined
def finish_king(game: Record, setup: Record, style: Record, mind: Record) -> int:
    one = other = 0
    for at in range(mind.count):
        one = at if mind.places[at] == game.first_place else one
        other = at if mind.places[at] == game.second_place else other
    swaps = swap_gain(game, setup, style, mind, one, other) > 0
    return Action.SWAP.value if swaps else Action.PASS.value


# Tapping


@inlined
def tap(game: Record, setup: Record, style: Record, mind: Record) -> int:
    rank = rank_of(game, top_discard(game))
    best, best_gain = NONE, 0.0
    for at in range(mind.count):
        card = card_at(game, mind, at)
        is_match = knows(game, mind.me, card) and rank_of(game, card) == rank
        if is_match and may_name(game, setup, mind.me, mind.holders[at]):
            gain = own_match_gain(game, card) if at < mind.own else other_tap_gain(mind, at)
            if gain > best_gain:
                best, best_gain = at, gain
    if best == NONE and is_desperate(game, setup, style, mind):
        return blind_tap(game, setup, mind, rank)
    return best


@inlined
def own_match_gain(game: Record, card: int) -> float:
    """Own cards go first, but for a red king, which is worth keeping."""
    return 0.0 if value_of(game, card) < 0 else -NO_GAIN


@inlined
def is_desperate(game: Record, setup: Record, style: Record, mind: Record) -> bool:
    """Whether the round is all but lost, and points do not matter."""
    if game.caller == NOBODY or includes(game.yet_to_move, mind.me):
        return False
    behind = mind.totals[mind.me] - mind.totals[best_rival(setup, mind)]
    return behind > style.despair and setup.rounds == 1 and not setup.score_reward


@inlined
def blind_tap(game: Record, setup: Record, mind: Record, rank: int) -> int:
    """The unseen card whose estimate is nearest to the rank; on a tie, the caller's."""
    best, best_miss = NONE, -NO_GAIN
    for at in range(mind.count):
        holder = mind.holders[at]
        if not knows(game, mind.me, card_at(game, mind, at)):
            miss = abs(mind.values[at] - (0 if rank >= KING else rank)) - mind.stakes[holder]
            if miss < best_miss and may_name(game, setup, mind.me, holder):
                best, best_miss = at, miss
    return best


@inlined
def give(game: Record, setup: Record, style: Record, mind: Record) -> int:
    best, best_gain = NONE, 0.0
    for at in range(mind.own):
        gain = moving_gain(game, setup, style, mind, at, owner(setup, game.first_place))
        if gain > best_gain:
            best, best_gain = at, gain
    return best

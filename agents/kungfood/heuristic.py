"""Kung Food's `heuristic`: gives each legal action a gain in Ki, and plays the highest."""

import numpy as np

from agents.kungfood.chains import (
    LINK,
    NO_GAIN,
    PLAN,
    aim,
    chain_gain,
    ending_gain,
    lay_out,
    read_table,
    winning_gain,
)
from agents.kungfood.evaluation import (
    BELIEF,
    chance_of_none,
    count_unseen,
    evaluate,
    knockout_gain,
    overtakes,
    stake,
    worth,
)
from cardtable.compiler import Array, Record, compiled, inlined, scratch
from cardtable.core.masks import list_actions
from cardtable.core.players import left_of, places_from
from cardtable.core.state import MAX_ACTIONS, PASS, lead
from kungfoodenv.deck.cards import Trigger, Type
from kungfoodenv.engine.legal import mark_legal
from kungfoodenv.engine.state import (
    FIRST_CARD,
    Question,
    Setup,
    State,
    cards_in,
    last_played,
    size_of,
)

NEARLY_SURE = 0.75  # no rest is worth more than this share of a win
CLOSING_TURNS = 2  # of each player, before the turn limit
CLOSING, MANY = 2, 3  # columns of weights; the last is for five or more players, if there is one
FULL_HAND = 12  # more cards than this make little difference
USUAL_HAND, USUAL_ATTACKS, USUAL_BLOCKS = 0.83, 0.33, 0.25  # shares of a full hand


@compiled
def choose(state: State, setup: Setup, rng: Record, param_sets: Array) -> int:
    question, params = state.question, param_sets[phase(state, setup, len(param_sets))]
    if question == Question.SAY:
        return setup.first_say + setup.sound[last_played(state)]
    belief = scratch(1, BELIEF)[0]
    evaluate(state, setup, belief)
    if question == Question.TURN:
        can_fight = belief.held[Type.START.value] and belief.held[Type.ATTACK.value]
        return pick_fight(state, setup, params, belief) if can_fight else PASS
    if question == Question.INTERRUPT and stays_out(state, setup, params, belief):
        return PASS
    return pick_card(state, setup, params, belief)


@inlined
def phase(state: State, setup: Setup, columns: int) -> int:
    """The column of weights. Near a turn limit that has winners, the lead is all that counts."""
    if not setup.outright and state.turn + CLOSING_TURNS * setup.players >= setup.max_turns:
        return CLOSING
    return MANY if setup.players > 4 and columns > MANY else int(setup.players > 2)


@compiled
def pick_card(state: State, setup: Setup, params: Record, belief: Record) -> int:
    mask, actions = scratch(MAX_ACTIONS, np.int8), scratch(MAX_ACTIONS, np.uint8)
    mark_legal(state, setup, mask[: setup.actions])
    legal = actions[: list_actions(mask[: setup.first_say], actions)]
    if len(legal) == 1:
        return np.int64(legal[0])  # type: ignore[return-value]
    if state.question in (Question.OPEN, Question.FOLLOW, Question.ANSWER, Question.COUNTER):
        return attack(state, setup, params, belief, legal)
    best, best_gain = legal[0] + 0, 0.0 if mask[PASS] else -np.inf
    for action in legal[mask[PASS] :]:
        gain = card_gain(state, setup, params, belief, action - FIRST_CARD)
        if gain > best_gain:
            best, best_gain = action + 0, gain
    return best


@inlined
def stays_out(state: State, setup: Setup, params: Record, belief: Record) -> bool:
    """The commonest answer to the commonest question, found without listing the legal ones."""
    if state.obliged or belief.held[Type.PATH.value]:
        return False
    return (
        not belief.held[Type.INTERRUPT.value] or interrupt_gain(state, setup, params, belief) <= 0
    )


@inlined
def card_gain(state: State, setup: Setup, params: Record, belief: Record, kind: int) -> float:
    """The gain from playing or discarding a card that is not an attack, beside `pass`."""
    if state.question in (Question.REST, Question.DISCARD):
        return -worth(state, setup, params, belief, kind)
    if state.question == Question.BID:
        return bid_gain(state, setup, params, belief, kind)
    if setup.type[kind] == Type.PATH:
        interrupting = state.question == Question.INTERRUPT
        loss = min(0.0, interrupt_gain(state, setup, params, belief)) if interrupting else 0.0
        return path_gain(state, setup, params, kind) + loss
    if state.question == Question.START:
        return params.own_draw * setup.resolve[kind] - params.their_draw * setup.opportunity[kind]
    if state.question == Question.BLOCK:
        return block_gain(state, setup, params, belief, kind)
    return interrupt_gain(state, setup, params, belief)


@inlined
def path_gain(state: State, setup: Setup, params: Record, kind: int) -> float:
    """A good path card comes before the card that it goes with, whatever that one gains."""
    if state.scores[state.asked] + setup.value[kind] <= 0 or setup.value[kind] + params.charge <= 0:
        return 0.5 * NO_GAIN
    return setup.value[kind] + (params.charge if state.question == Question.INTERRUPT else 1e6)


@inlined
def bid_gain(state: State, setup: Setup, params: Record, belief: Record, kind: int) -> float:
    """A start is bid only if it is spare, and would take the lead."""
    highest = NO_GAIN
    for places in range(1, setup.players):
        highest = max(highest, state.bids[left_of(setup, belief.me, places)])
    if not state.bids[belief.me] <= highest < state.bids[belief.me] + setup.value[kind]:
        return NO_GAIN
    draws = params.card_draws * (setup.resolve[kind] - setup.opportunity[kind])
    return params.bid + params.bid_spare * (belief.held[Type.START.value] - 1) - draws


@compiled
def pick_fight(state: State, setup: Setup, params: Record, belief: Record) -> int:
    plan, root = scratch(1, PLAN)[0], scratch(1, LINK)[0]
    lay_out(state, setup, params, belief, plan)
    paths, best_start = 0.0, NO_GAIN
    for kind in cards_in(state, belief.me):
        if setup.trigger[kind] in (Trigger.START, Trigger.ATTACK) and setup.value[kind] > 0:
            paths += params.fight_path * setup.value[kind]
            plan.charges += 1
            belief.ki += setup.value[kind] * (params.paths_ahead > 0)
        draws = params.own_draw * setup.resolve[kind] - params.their_draw * setup.opportunity[kind]
        if setup.type[kind] == Type.START and draws > best_start:
            best_start, root.resolve = draws, setup.resolve[kind]
            root.opportunity = setup.opportunity[kind]
    places = pick_target(state, setup, params, belief)
    target = left_of(setup, belief.me, places)
    aim(state, setup, params, belief, plan, target)
    resting = rest_gain(state, setup, params, belief, target) - paths
    if plan.knockout >= params.knockout:
        resting = min(resting, NEARLY_SURE * winning_gain(plan))
    for first in range(plan.attacks):
        if chain_gain(setup, params, plan, root, first) > resting:
            return setup.first_target + places - 1
    return PASS


@inlined
def pick_target(state: State, setup: Setup, params: Record, belief: Record) -> int:
    """How many places to the left is the player whom it pays most to hurt."""
    best, best_gain = 1, NO_GAIN
    for places in range(1, setup.players if setup.players > 2 else 1):
        seat = left_of(setup, belief.me, places)
        gain = (
            stake(state, setup, params, belief, seat)
            - params.target_cards * size_of(state, seat) / 10
        )
        ending = knockout_gain(state, setup, params, belief, seat)
        gain += params.target_ending * ending / (10 * state.scores[seat])
        gain += params.target_ki * (state.scores[seat] - state.scores[belief.me]) / 30
        gain += params.target_next * places / setup.players
        if gain > best_gain:
            best, best_gain = places, gain
    return best


@inlined
def rest_gain(state: State, setup: Setup, params: Record, belief: Record, target: int) -> float:
    if state.turn + setup.players >= setup.max_turns and (belief.margin <= 0 or setup.outright):
        return params.last_rest  # there is no later turn to save cards for
    gain = params.rest + params.rest_room * min(
        setup.hand_limit - size_of(state, belief.me), FULL_HAND
    )
    gain += params.rest_ahead * tens_ahead(state, setup, belief)
    gain += (
        params.rest_leading * (belief.margin > 0) + params.rest_late * state.turn / setup.max_turns
    )
    gain += params.rest_last_start * (belief.held[Type.START.value] == 1)
    gain += params.rest_foe_cards * past_usual(setup, size_of(state, target), USUAL_HAND)
    gain += params.rest_attacks * past_usual(setup, belief.held[Type.ATTACK.value], USUAL_ATTACKS)
    gain += params.rest_blocks * past_usual(setup, belief.held[Type.BLOCK.value], USUAL_BLOCKS)
    gain += params.rest_no_block * (belief.held[Type.BLOCK.value] == 0)
    gain += params.rest_starts * min(belief.held[Type.START.value], 4)
    gain += params.rest_full * (size_of(state, belief.me) >= setup.hand_limit)
    gain += params.rest_charged * (state.charges[belief.me] > 0)
    return gain + params.rest_weak * 10 / max(state.scores[belief.me], 5)


@inlined
def tens_ahead(state: State, setup: Setup, belief: Record) -> float:
    """Of Ki, over the mean of the others; three at most, either way."""
    return max(-3.0, min(3.0, lead(state.scores, setup, belief.me) / 10))


@inlined
def past_usual(setup: Setup, cards: int, usual: float) -> float:
    return min(cards, FULL_HAND) - usual * min(setup.hand_limit, FULL_HAND)


@inlined
def stop_gain(state: State, setup: Setup, params: Record, belief: Record) -> float:
    """F9: a chain that goes on can be turned round, the more so by a target with many cards."""
    gain = params.stop + params.stop_charged * (state.charges[belief.me] > 0)
    gain += params.stop_foe_cards * past_usual(setup, size_of(state, state.target), USUAL_HAND)
    gain += params.stop_leading * (belief.margin > 0)
    gain += params.stop_attacks * past_usual(setup, belief.held[Type.ATTACK.value], USUAL_ATTACKS)
    gain += params.stop_ahead * tens_ahead(state, setup, belief)
    gain += params.stop_blocks * past_usual(setup, belief.held[Type.BLOCK.value], USUAL_BLOCKS)
    return gain + params.stop_damage * state.damage


@compiled
def attack(state: State, setup: Setup, params: Record, belief: Record, legal: Array) -> int:
    plan, root = scratch(1, PLAN)[0], scratch(1, LINK)[0]
    lay_out(state, setup, params, belief, plan)
    aim(state, setup, params, belief, plan, state.attacker + state.target - belief.me)
    read_table(state, setup, plan, root)
    best, best_gain = PASS, 2 * NO_GAIN
    for action in legal:
        kind, gain = action - FIRST_CARD, NO_GAIN
        if action == PASS:
            gain = ending_gain(params, plan, root, 0) + stop_gain(state, setup, params, belief)
            gain += 2e6 * (root.damage >= plan.target_ki and plan.knockout >= params.knockout)
        elif setup.type[kind] == Type.PATH:
            gain = path_gain(state, setup, params, kind)
        else:
            for first in range(plan.attacks):
                if plan.kinds[first] == kind:
                    gain = chain_gain(setup, params, plan, root, first)
                    break
        if gain > best_gain:
            best, best_gain = action + 0, gain
    return best


@compiled
def block_gain(state: State, setup: Setup, params: Record, belief: Record, kind: int) -> float:
    """A block saves this card's damage, and all the rest if the attacker has no answer."""
    if belief.hidden == 0:
        count_unseen(state, setup, belief)
    blow, answers, links, counter = last_played(state), 0, 0, 0
    for other in range(setup.kinds):
        answers += setup.lists[kind, other] * belief.unseen[other]
        links += (setup.lists[blow, other] - setup.lists[kind, other]) * belief.unseen[other]
    for other in cards_in(state, belief.me):
        counter = max(counter, setup.lists[kind, other] * setup.value[other])
    unanswered = chance_of_none(belief, answers, size_of(state, state.attacker))
    gain = setup.value[blow] + params.block_links * 0.1 * links
    gain += unanswered * (params.block_damage * state.damage + params.block_counter * counter)
    gain += params.block_spare * (belief.held[Type.BLOCK.value] - 1) - params.block_cost
    coming = state.damage + setup.value[blow]
    gain += params.block_lead * (0 < belief.margin <= coming) + params.block_leading * (
        belief.margin > 0
    )
    ki_left = state.scores[belief.me] - coming
    return gain + (1e3 if ki_left <= 0 else params.block_danger / ki_left)


@compiled
def interrupt_gain(state: State, setup: Setup, params: Record, belief: Record) -> float:
    top = last_played(state)
    coming = state.damage + setup.value[top] * (setup.type[top] == Type.ATTACK)
    ki_left = state.scores[state.target] - coming
    ending = knockout_gain(state, setup, params, belief, state.target)
    if ki_left <= 0:
        return -ending
    gain = params.interrupt_spare * (belief.held[Type.INTERRUPT.value] - 1) - params.interrupt_cost
    hurt = stake(state, setup, params, belief, state.target)
    gain += coming * (params.interrupt_damage - params.interrupt_stake * hurt)
    gain += params.interrupt_order * places_from(setup, state.attacker, belief.me) / setup.players
    gain += params.interrupt_leading * (belief.margin > 0)
    gain += params.interrupt_theirs * overtakes(state, setup, state.attacker, state.target, coming)
    gain -= params.interrupt_own * overtakes(state, setup, belief.me, state.target, coming)
    return gain - params.interrupt_danger * np.sign(ending) / ki_left

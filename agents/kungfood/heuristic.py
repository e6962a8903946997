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
from agents.kungfood.judgement import (
    MIND,
    chance_of_none,
    count_unseen,
    knockout_gain,
    overtakes,
    stake,
    survey,
    worth,
)
from cardtable.jit import Array, Record, compiled, inlined, scratch
from cardtable.kernels import list_actions
from cardtable.seats import left_of, places_from
from cardtable.state import MAX_ACTIONS, PASS, lead
from kungfoodenv.deck import Trigger, Type
from kungfoodenv.legal import mark_legal
from kungfoodenv.state import FIRST_CARD, Question, cards_in, last_played, size_of

NEARLY_SURE = 0.75  # no rest is worth more than this share of a win
CLOSING_TURNS = 2  # of each player, before the turn limit
FULL_HAND = 12  # more cards than this make little difference
USUAL_HAND, USUAL_ATTACKS, USUAL_BLOCKS = 0.83, 0.33, 0.25  # shares of a full hand


@compiled
def choose(game: Record, setup: Record, dice: Record, styles: Array) -> int:
    question, style = game.question, styles[phase(game, setup)]
    if question == Question.SAY:
        return setup.first_say + setup.sound[last_played(game)]
    mind = scratch(1, MIND)[0]
    survey(game, setup, mind)
    if question == Question.TURN:
        can_fight = mind.held[Type.START.value] and mind.held[Type.ATTACK.value]
        return pick_fight(game, setup, style, mind) if can_fight else PASS
    if question == Question.INTERRUPT and stays_out(game, setup, style, mind):
        return PASS
    return pick_card(game, setup, style, mind)


@inlined
def phase(game: Record, setup: Record) -> int:
    """The column of weights. Near the turn limit cards lose their worth, and the lead is all."""
    is_closing = game.turn + CLOSING_TURNS * setup.players >= setup.max_turns
    return 2 if is_closing else int(setup.players > 2)


@compiled
def pick_card(game: Record, setup: Record, style: Record, mind: Record) -> int:
    mask, actions = scratch(MAX_ACTIONS, np.int8), scratch(MAX_ACTIONS, np.uint8)
    mark_legal(game, setup, mask[: setup.actions])
    legal = actions[: list_actions(mask[: setup.first_say], actions)]
    if len(legal) == 1:
        return np.int64(legal[0])  # type: ignore[return-value]
    if game.question in (Question.OPEN, Question.FOLLOW, Question.ANSWER, Question.COUNTER):
        return attack(game, setup, style, mind, legal)
    best, best_gain = PASS, 0.0 if mask[PASS] else NO_GAIN
    for action in legal[mask[PASS] :]:
        gain = card_gain(game, setup, style, mind, action - FIRST_CARD)
        if gain > best_gain:
            best, best_gain = action + 0, gain
    return best


@inlined
def stays_out(game: Record, setup: Record, style: Record, mind: Record) -> bool:
    """The commonest answer to the commonest question, found without listing the legal ones."""
    if game.obliged or mind.held[Type.PATH.value]:
        return False
    return not mind.held[Type.INTERRUPT.value] or interrupt_gain(game, setup, style, mind) <= 0


@inlined
def card_gain(game: Record, setup: Record, style: Record, mind: Record, kind: int) -> float:
    """The gain from playing or discarding a card that is not an attack, beside `pass`."""
    if game.question in (Question.REST, Question.DISCARD):
        return -worth(game, setup, style, mind, kind)
    if game.question == Question.BID:
        return bid_gain(game, setup, style, mind, kind)
    if setup.type[kind] == Type.PATH:
        interrupting = game.question == Question.INTERRUPT
        loss = min(0.0, interrupt_gain(game, setup, style, mind)) if interrupting else 0.0
        return path_gain(game, setup, style, kind) + loss
    if game.question == Question.START:
        return style.own_draw * setup.resolve[kind] - style.their_draw * setup.opportunity[kind]
    if game.question == Question.BLOCK:
        return block_gain(game, setup, style, mind, kind)
    return interrupt_gain(game, setup, style, mind)


@inlined
def path_gain(game: Record, setup: Record, style: Record, kind: int) -> float:
    """A good path card comes before the card that it goes with, whatever that one gains."""
    if game.scores[game.asked] + setup.value[kind] <= 0 or setup.value[kind] + style.charge <= 0:
        return 0.5 * NO_GAIN
    return setup.value[kind] + (style.charge if game.question == Question.INTERRUPT else 1e6)


@inlined
def bid_gain(game: Record, setup: Record, style: Record, mind: Record, kind: int) -> float:
    """A start is bid only if it is spare, and would take the lead."""
    highest = NO_GAIN
    for places in range(1, setup.players):
        highest = max(highest, game.bids[left_of(setup, mind.me, places)])
    if not game.bids[mind.me] <= highest < game.bids[mind.me] + setup.value[kind]:
        return NO_GAIN
    draws = style.card_draws * (setup.resolve[kind] - setup.opportunity[kind])
    return style.bid + style.bid_spare * (mind.held[Type.START.value] - 1) - draws


@compiled
def pick_fight(game: Record, setup: Record, style: Record, mind: Record) -> int:
    plan, root = scratch(1, PLAN)[0], scratch(1, LINK)[0]
    lay_out(game, setup, style, mind, plan)
    paths, best_start = 0.0, NO_GAIN
    for kind in cards_in(game, mind.me):
        if setup.trigger[kind] in (Trigger.START, Trigger.ATTACK) and setup.value[kind] > 0:
            paths += style.fight_path * setup.value[kind]
            plan.charges += 1
        draws = style.own_draw * setup.resolve[kind] - style.their_draw * setup.opportunity[kind]
        if setup.type[kind] == Type.START and draws > best_start:
            best_start, root.resolve = draws, setup.resolve[kind]
            root.opportunity = setup.opportunity[kind]
    places = pick_target(game, setup, style, mind)
    target = left_of(setup, mind.me, places)
    aim(game, setup, style, mind, plan, target)
    resting = rest_gain(game, setup, style, mind, target) - paths
    if plan.knockout >= style.knockout:
        resting = min(resting, NEARLY_SURE * winning_gain(plan))
    for first in range(plan.attacks):
        if chain_gain(setup, style, plan, root, first) > resting:
            return setup.first_target + places - 1
    return PASS


@inlined
def pick_target(game: Record, setup: Record, style: Record, mind: Record) -> int:
    """How many places to the left is the player whom it pays most to hurt."""
    best, best_gain = 1, NO_GAIN
    for places in range(1, setup.players if setup.players > 2 else 1):
        seat = left_of(setup, mind.me, places)
        gain = (
            stake(game, setup, style, mind.me, seat) - style.target_cards * size_of(game, seat) / 10
        )
        ending = knockout_gain(game, setup, style, mind.me, seat)
        gain += style.target_ending * ending / (10 * game.scores[seat])
        gain += style.target_ki * (game.scores[seat] - game.scores[mind.me]) / 30
        if gain > best_gain:
            best, best_gain = places, gain
    return best


@inlined
def rest_gain(game: Record, setup: Record, style: Record, mind: Record, target: int) -> float:
    if game.turn + setup.players >= setup.max_turns and mind.margin <= 0:
        return style.last_rest  # there is no later turn to save cards for
    gain = style.rest + style.rest_room * min(setup.hand_limit - size_of(game, mind.me), FULL_HAND)
    gain += style.rest_ahead * tens_ahead(game, setup, mind)
    gain += style.rest_leading * (mind.margin > 0) + style.rest_late * game.turn / setup.max_turns
    gain += style.rest_last_start * (mind.held[Type.START.value] == 1)
    gain += style.rest_foe_cards * past_usual(setup, size_of(game, target), USUAL_HAND)
    gain += style.rest_attacks * past_usual(setup, mind.held[Type.ATTACK.value], USUAL_ATTACKS)
    gain += style.rest_blocks * past_usual(setup, mind.held[Type.BLOCK.value], USUAL_BLOCKS)
    return gain + style.rest_no_block * (mind.held[Type.BLOCK.value] == 0)


@inlined
def tens_ahead(game: Record, setup: Record, mind: Record) -> float:
    """Of Ki, over the mean of the others; three at most, either way."""
    return max(-3.0, min(3.0, lead(game.scores, setup, mind.me) / 10))


@inlined
def past_usual(setup: Record, cards: int, usual: float) -> float:
    return min(cards, FULL_HAND) - usual * min(setup.hand_limit, FULL_HAND)


@inlined
def stop_gain(game: Record, setup: Record, style: Record, mind: Record) -> float:
    """F9: a chain that goes on can be turned round, the more so by a target with many cards."""
    gain = style.stop + style.stop_charged * (game.charges[mind.me] > 0)
    gain += style.stop_foe_cards * past_usual(setup, size_of(game, game.target), USUAL_HAND)
    gain += style.stop_leading * (mind.margin > 0)
    gain += style.stop_attacks * past_usual(setup, mind.held[Type.ATTACK.value], USUAL_ATTACKS)
    return gain + style.stop_ahead * tens_ahead(game, setup, mind)


@compiled
def attack(game: Record, setup: Record, style: Record, mind: Record, legal: Array) -> int:
    plan, root = scratch(1, PLAN)[0], scratch(1, LINK)[0]
    lay_out(game, setup, style, mind, plan)
    aim(game, setup, style, mind, plan, game.attacker + game.target - mind.me)
    read_table(game, setup, plan, root)
    best, best_gain = PASS, 2 * NO_GAIN
    for action in legal:
        kind, gain = action - FIRST_CARD, NO_GAIN
        if action == PASS:
            gain = ending_gain(style, plan, root, 0) + stop_gain(game, setup, style, mind)
            gain += 2e6 * (root.damage >= plan.target_ki and plan.knockout >= style.knockout)
        elif setup.type[kind] == Type.PATH:
            gain = path_gain(game, setup, style, kind)
        else:
            for first in range(plan.attacks):
                if plan.kinds[first] == kind:
                    gain = chain_gain(setup, style, plan, root, first)
                    break
        if gain > best_gain:
            best, best_gain = action + 0, gain
    return best


@compiled
def block_gain(game: Record, setup: Record, style: Record, mind: Record, kind: int) -> float:
    """A block saves this card's damage, and all the rest if the attacker has no answer."""
    if mind.hidden == 0:
        count_unseen(game, setup, mind)
    blow, answers, links, counter = last_played(game), 0, 0, 0
    for other in range(setup.kinds):
        answers += setup.lists[kind, other] * mind.unseen[other]
        links += (setup.lists[blow, other] - setup.lists[kind, other]) * mind.unseen[other]
    for other in cards_in(game, mind.me):
        counter = max(counter, setup.lists[kind, other] * setup.value[other])
    unanswered = chance_of_none(mind, answers, size_of(game, game.attacker))
    gain = setup.value[blow] + style.block_links * 0.1 * links
    gain += unanswered * (style.block_damage * game.damage + style.block_counter * counter)
    gain += style.block_spare * (mind.held[Type.BLOCK.value] - 1) - style.block_cost
    coming = game.damage + setup.value[blow]
    gain += style.block_lead * (0 < mind.margin <= coming) + style.block_leading * (mind.margin > 0)
    ki_left = game.scores[mind.me] - coming
    return gain + (1e3 if ki_left <= 0 else style.block_danger / ki_left)


@compiled
def interrupt_gain(game: Record, setup: Record, style: Record, mind: Record) -> float:
    top = last_played(game)
    coming = game.damage + setup.value[top] * (setup.type[top] == Type.ATTACK)
    ki_left = game.scores[game.target] - coming
    ending = knockout_gain(game, setup, style, mind.me, game.target)
    if ki_left <= 0:
        return -ending
    gain = style.interrupt_spare * (mind.held[Type.INTERRUPT.value] - 1) - style.interrupt_cost
    hurt = stake(game, setup, style, mind.me, game.target)
    gain += coming * (style.interrupt_damage - style.interrupt_stake * hurt)
    gain += style.interrupt_order * places_from(setup, game.attacker, mind.me) / setup.players
    gain += style.interrupt_leading * (mind.margin > 0)
    gain += style.interrupt_theirs * overtakes(game, setup, game.attacker, game.target, coming)
    gain -= style.interrupt_own * overtakes(game, setup, mind.me, game.target, coming)
    return gain - style.interrupt_danger * np.sign(ending) / ki_left

"""How the heuristic sizes up a table, from what the player who is asked knows."""

import numpy as np

from agents.arithmetic import power
from cardtable.compiler import Record, compiled, inlined, record
from kungfoodenv.deck.cards import MAX_KINDS, Trigger, Type
from kungfoodenv.engine.state import GONE, PILE, TABLE, Setup, State, cards_in, size_of, zone_start

TYPES = len(Type)

BELIEF = record(
    me=np.int64,
    ki=np.int64,  # the player's, with any path cards that it is about to play
    margin=np.int64,  # of Ki, over the best of the others
    hidden=np.int64,  # cards in the pile and in other hands
    unseen=(np.int8, MAX_KINDS),
    held=(np.int16, TYPES),
)


@inlined
def evaluate(state: State, setup: Setup, belief: Record) -> None:
    """Fills a belief of zeros, but for what `count_unseen` adds."""
    belief.me = state.asked
    belief.ki = state.scores[belief.me]
    belief.margin = belief.ki - most_ki(state, setup, belief.me, belief.me)
    for kind in cards_in(state, belief.me):
        belief.held[setup.type[kind]] += 1


@compiled
def count_unseen(state: State, setup: Setup, belief: Record) -> None:
    for kind in range(MAX_KINDS):
        belief.unseen[kind] = setup.count[kind] - state.discarded[kind]
    for zone in (belief.me, TABLE, GONE):
        for kind in cards_in(state, zone):
            belief.unseen[kind] -= 1
    belief.hidden = zone_start(state, TABLE) - size_of(state, belief.me) + size_of(state, PILE)


@inlined
def most_ki(state: State, setup: Setup, one: int, other: int) -> int:
    """Of the players but these two; 0 if there are none."""
    most = 0
    for seat in range(setup.players):
        most = max(most, state.scores[seat] * ((seat != one) & (seat != other)))
    return most


@inlined
def overtakes(state: State, setup: Setup, seat: int, victim: int, damage: int) -> bool:
    """Whether this damage to `victim` gives `seat` a lead that it lacks."""
    ki = state.scores[seat]
    passes_victim = state.scores[victim] - damage < ki <= state.scores[victim]
    return passes_victim and ki > most_ki(state, setup, seat, victim)


@inlined
def chance_of_none(belief: Record, wanted: float, hand_size: int) -> float:
    """That another hand holds none of `wanted` unseen cards."""
    return power(max(0.0, 1.0 - wanted / max(1.0, belief.hidden - 0.5 * hand_size)), hand_size)


@compiled
def worth(state: State, setup: Setup, params: Record, belief: Record, kind: int) -> float:
    """What a card of the player's hand is worth keeping."""
    alone = worth_by_type(state, setup, params, belief, kind)
    return alone + params.fit * fit(state, setup, params, belief, kind) if params.fit else alone


@inlined
def worth_by_type(state: State, setup: Setup, params: Record, belief: Record, kind: int) -> float:
    card_type = setup.type[kind]
    others = belief.held[card_type] - 1
    draws = params.card_draws * (setup.resolve[kind] - setup.opportunity[kind])
    draws -= params.card_gifts * setup.opportunity[kind]
    if card_type == Type.START:
        return params.start * power(params.spare_start, others) + draws
    if card_type == Type.ATTACK:
        links = 0
        for other in cards_in(state, belief.me):
            links += setup.lists[kind, other] + setup.lists[other, kind]
        alone = params.attack + params.attack_value * setup.value[kind] + draws
        return (alone + params.attack_links * links) * power(params.spare_attack, others)
    if card_type == Type.BLOCK:
        twins = 0
        for other in cards_in(state, belief.me):
            twins += other == kind
        return params.block * power(params.spare_block, others + twins - 1)
    if setup.players == 2 and needs_a_bystander(setup, kind):
        return -1.0
    if card_type == Type.INTERRUPT:
        return params.interrupt * power(params.spare_interrupt, others)
    return params.path * setup.value[kind] + params.charge


@compiled
def fit(state: State, setup: Setup, params: Record, belief: Record, kind: int) -> float:
    """What a card adds to this hand: good play keeps an attack and a block for every sound."""
    if setup.type[kind] == Type.ATTACK:
        return attack_fit(state, setup, params, belief, kind)
    if setup.type[kind] == Type.BLOCK:
        return block_fit(state, setup, params, belief, kind)
    if setup.type[kind] == Type.START:
        draws = params.start_draws * setup.resolve[kind]
        return params.any_start + draws - params.start_gifts * setup.opportunity[kind]
    waits = setup.type[kind] == Type.PATH and needs_a_bystander(setup, kind)
    return -params.path_waits * (waits and setup.players > 2)


@inlined
def attack_fit(state: State, setup: Setup, params: Record, belief: Record, kind: int) -> float:
    same_sound = leads = follows = counters = 0
    for other in cards_in(state, belief.me):
        same_sound += setup.sound[other] == setup.sound[kind]
        leads += setup.lists[kind, other] * (other != kind)
        follows += setup.lists[other, kind] * (other != kind) * (setup.type[other] == Type.ATTACK)
        counters += setup.lists[other, kind] * (setup.type[other] == Type.BLOCK)
    gain = params.any_attack + params.any_attack_value * setup.value[kind]
    gain += params.attack_draws * setup.resolve[kind]
    gain -= params.attack_gifts * setup.opportunity[kind]
    gain += params.own_sound / same_sound + params.attack_counters * min(counters, 2)
    gain += params.attack_leads * min(leads, 2) + params.attack_follows * min(follows, 2)
    return gain - params.blockable * setup.blocked_by[kind] / max(setup.blocks, 1)


@inlined
def block_fit(state: State, setup: Setup, params: Record, belief: Record, kind: int) -> float:
    hand, damage, covered, counters = cards_in(state, belief.me), 1, 0.0, 0
    for attack in range(setup.kinds):
        harm = setup.count[attack] * max(0, setup.value[attack]) * (setup.sound[attack] >= 0)
        damage += harm
        if setup.lists[kind, attack]:
            guards = 0
            for other in hand:
                guards += setup.lists[other, attack] * (setup.type[other] == Type.BLOCK)
            covered += harm / (guards * guards)
    for other in hand:
        counters += setup.lists[kind, other]
    gain = params.any_block + params.block_draws * (setup.resolve[kind] - setup.opportunity[kind])
    return gain + params.block_cover * covered / damage + params.block_replies * min(counters, 2)


@inlined
def needs_a_bystander(setup: Setup, kind: int) -> bool:
    triggers = (Trigger.INTERRUPT, Trigger.INTERRUPTED, Trigger.RESCUED)
    return setup.type[kind] == Type.INTERRUPT or setup.trigger[kind] in triggers


@compiled
def knockout_share(state: State, setup: Setup, belief: Record, victim: int) -> float:
    """F15 and F16: the player's share of the win if `victim` drops now."""
    tied = 1
    for seat in range(setup.players):
        if seat != victim and seat != belief.me:
            if state.scores[seat] > belief.ki:
                return 0.0
            tied += state.scores[seat] == belief.ki
    return 0.0 if setup.outright and tied > 1 else 1.0 / tied


@compiled
def knockout_gain(state: State, setup: Setup, params: Record, belief: Record, victim: int) -> float:
    share = knockout_share(state, setup, belief, victim)
    return params.knockout * share if share > 0 else -params.wrong_knockout


@compiled
def stake(state: State, setup: Setup, params: Record, belief: Record, victim: int) -> float:
    """The player's gain from each point of Ki that `victim` loses."""
    me, own, ki = belief.me, belief.ki, state.scores[victim]
    most, least = own, ki
    for seat in range(setup.players):
        most, least = max(most, state.scores[seat]), min(least, state.scores[seat])
    gain = params.hurt + params.hurt_better * (ki >= own) + params.hurt_leader * (ki == most)
    is_winning_target = own >= most_ki(state, setup, me, victim)
    gain += (params.hurt_low if is_winning_target else -params.spare_low) * 10 / max(ki, 5)
    gain += params.hurt_second * (own == most and ki == most_ki(state, setup, me, me))
    return gain + params.hurt_weakest * (own == most and ki == least)

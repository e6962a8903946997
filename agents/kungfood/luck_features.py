"""A seat's position at the start of a turn, for the value network by which luck is measured."""

import numpy as np

from agents.kungfood.value_features import value_features as search_features
from cardtable.compiler import Array, Record, compiled, inlined, record, scratch
from cardtable.core.players import left_of
from cardtable.layout import put_row
from kungfoodenv.deck.cards import Type
from kungfoodenv.engine.state import PILE, Setup, State, cards_in, size_of

_OPEN, _BLOCKABLE, _STOPS, _TRIGGERS, _FIGHT, _CHAINS, _REST = 32, 38, 44, 50, 57, 63, 91
_SOUNDS = 6  # those of a larger deck share features
_MOST_ATTACKS, _MOST_LINKS = 12, 80  # a chain is sought among no more
_DEPTHS = _MOST_ATTACKS + 1

ATTACKS = record(
    count=np.int64,
    kinds=(np.int64, _MOST_ATTACKS),
    followers=(np.int64, _MOST_ATTACKS),  # sets of attacks, as bit masks
    blockable=np.int64,  # by the target
)
CHAIN = record(
    left=np.int64,  # attacks still in hand
    to_try=np.int64,
    damage=np.int64,
    draws=np.int64,  # the attacker's, less the target's
    blocks=np.int64,  # that it would meet
    length=np.int64,
)


@compiled
def value_features(state: State, setup: Setup, seat: int, features: Array) -> None:
    search_features(state, setup, seat, features)
    target = left_of(setup, seat, 1)
    for places in range(2, setup.players):
        if state.scores[left_of(setup, seat, places)] < state.scores[target]:
            target = left_of(setup, seat, places)
    attacks = scratch(1, ATTACKS)[0]
    describe_cards(state, setup, seat, target, attacks, features)
    describe_chains(state, setup, seat, target, attacks, features)
    describe_rest(state, setup, seat, features)


@inlined
def describe_cards(
    state: State, setup: Setup, seat: int, target: int, attacks: Record, features: Array
) -> None:
    """The hand against that of the weakest rival. Lists the attacks too."""
    unanswered = exposed = useful = counters = charges = healing = 0
    for kind in cards_in(state, seat):
        if setup.type[kind] == Type.ATTACK:
            stops = answered = 0
            for block in cards_in(state, target):
                if setup.type[block] == Type.BLOCK and setup.lists[block, kind]:
                    stops += 1
                    if count_answers(state, setup, seat, block) > 1:
                        answered += 1
                    else:
                        exposed += count_answers(state, setup, target, block) > 0
            unanswered += stops > answered
            features[(_BLOCKABLE if stops else _OPEN) + setup.sound[kind] % _SOUNDS] += 0.5
            if attacks.count < _MOST_ATTACKS:
                attacks.kinds[attacks.count] = kind
                attacks.blockable |= (stops > 0) << attacks.count
                attacks.count += 1
        elif setup.type[kind] == Type.BLOCK:
            useful += count_answers(state, setup, target, kind) > 0
            counters += count_answers(state, setup, seat, kind) > 0
            sounds = 0
            for attack in range(setup.kinds):
                sounds |= setup.lists[kind, attack] << setup.sound[attack] % _SOUNDS
            for sound in range(_SOUNDS):
                features[_STOPS + sound] += (sounds >> sound & 1) / 2
        elif setup.type[kind] == Type.PATH:
            features[_TRIGGERS + setup.trigger[kind]] = 1
            charges, healing = charges + 1, healing + setup.value[kind]
    for at in range(attacks.count):
        for then in range(attacks.count):
            attacks.followers[at] |= setup.lists[attacks.kinds[at], attacks.kinds[then]] << then
    blocks = min(unanswered, 4) / 2, min(exposed, 4) / 2, min(useful, 6) / 2, min(counters, 6) / 2
    put_row(
        features, _FIGHT, (*blocks, min(charges, 4), min(state.scores[seat] + healing, 80) / 20)
    )


@compiled
def count_answers(state: State, setup: Setup, seat: int, block: int) -> int:
    """The attacks of a hand that a block stops, which are also those that answer it."""
    count = 0
    for kind in cards_in(state, seat):
        count += setup.lists[block, kind]
    return count


@inlined
def describe_chains(
    state: State, setup: Setup, seat: int, target: int, attacks: Record, features: Array
) -> None:
    """The hardest chains that would meet no block, at most one, two, and any number."""
    best, path = scratch(4, CHAIN), scratch(_DEPTHS, CHAIN)
    path[0].left = path[0].to_try = (1 << attacks.count) - 1
    depth = tried = 0
    while depth >= 0 and tried < _MOST_LINKS:
        chain, at = path[depth], 0
        if not chain.to_try:
            depth -= 1
            continue
        while not chain.to_try >> at & 1:
            at += 1
        chain.to_try ^= 1 << at
        then, kind = path[depth + 1], attacks.kinds[at]
        then.left = chain.left & ~(1 << at)
        then.to_try = then.left & attacks.followers[at]
        then.damage = chain.damage + setup.value[kind]
        then.draws = chain.draws + setup.resolve[kind] - setup.opportunity[kind]
        then.blocks = chain.blocks + (attacks.blockable >> at & (depth >= state.charges[seat]))
        depth, tried, then.length = depth + 1, tried + 1, depth + 1
        for blocks in range(min(then.blocks, 3), 4):
            if then.damage > best[blocks].damage:
                best[blocks] = then
    ki = state.scores[target]
    for blocks in range(4):
        chain = best[blocks]
        left = max(ki - chain.damage, 0)
        harm = min(chain.damage, 60) / 15, np.sqrt(min(left, 100)) / 3, left == 0, left <= 5
        cards = max(-12, min(12, chain.draws)) / 4, chain.length / 3, min(chain.blocks, 4) / 2
        put_row(features, _CHAINS + 7 * blocks, (*harm, *cards))


@inlined
def describe_rest(state: State, setup: Setup, seat: int, features: Array) -> None:
    starts = attacks = paths = resolve = opportunity = 0
    for kind in cards_in(state, PILE):
        starts += setup.type[kind] == Type.START
        attacks += setup.type[kind] == Type.ATTACK
        paths += setup.type[kind] == Type.PATH
    best = -(1 << 30)
    for kind in cards_in(state, seat):
        if setup.type[kind] == Type.START and setup.resolve[kind] - setup.opportunity[kind] > best:
            resolve, opportunity = setup.resolve[kind], setup.opportunity[kind]
            best = resolve - opportunity
    size, ki = max(size_of(state, PILE), 1), state.scores[seat]
    pile = 6 * starts / size, 2 * attacks / size, 10 * paths / size, min(size, 100) / 50
    start = max(-6, min(6, resolve)) / 2, max(-6, min(6, opportunity)) / 2
    put_row(features, _REST, (*pile, *start, ki <= 3, ki <= 7, ki <= 12, ki <= 20, setup.outright))

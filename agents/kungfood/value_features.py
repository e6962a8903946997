"""A seat's position at the start of a turn, for the value network. It fits any deck."""

import numpy as np

from agents.arithmetic import power
from agents.kungfood.evaluation import needs_a_bystander
from cardtable.compiler import Array, compiled, inlined, scratch
from cardtable.core.players import left_of, places_from
from cardtable.layout import put_row
from kungfoodenv.deck.cards import Type
from kungfoodenv.engine.state import Setup, State, cards_in, size_of

_TYPES = len(Type)


@compiled
def value_features(state: State, setup: Setup, seat: int, features: Array) -> None:
    describe_standing(state, setup, seat, features)
    describe_hand(state, setup, seat, features[13:])


@inlined
def describe_standing(state: State, setup: Setup, seat: int, features: Array) -> None:
    ki, most, least, cards = state.scores[seat], 0, state.scores[seat], 0
    for places in range(1, setup.players):
        other = left_of(setup, seat, places)
        most, least = max(most, state.scores[other]), min(least, state.scores[other])
        cards += min(size_of(state, other), 16)
    ahead, wait = ki - most, places_from(setup, state.mover, seat)
    late = power(state.turn / setup.max_turns, 2)
    strength = np.sqrt(ki) / 3, np.sqrt(least) / 3, min(state.charges[seat], 2)
    margin = ahead > 0, ahead == 0, max(-10, min(10, ahead)) / 5, max(-30, min(30, ahead)) / 15
    timing = late, wait == 0, wait / setup.players, cards / (setup.players - 1) / 6
    put_row(features, 0, (*strength, *margin, *timing, min(ki, 10) / 5, setup.players / 4))


@inlined
def describe_hand(state: State, setup: Setup, seat: int, features: Array) -> None:
    held, hand = scratch(_TYPES, np.int64), cards_in(state, seat)
    damage = hardest = draws = gifts = sounds = block_kinds = best_start = paths = later_paths = 0
    for kind in hand:
        card_type, net = setup.type[kind], setup.resolve[kind] - setup.opportunity[kind]
        held[card_type] += 1
        if card_type == Type.ATTACK:
            damage, hardest = damage + setup.value[kind], max(hardest, setup.value[kind])
            draws, gifts = draws + setup.resolve[kind], gifts + setup.opportunity[kind]
            sounds |= 1 << (setup.sound[kind] & 31)
        elif card_type == Type.BLOCK:
            block_kinds |= 1 << (kind & 31)
        elif card_type == Type.START:
            best_start = max(best_start, 4 + net)
        elif card_type == Type.PATH and needs_a_bystander(setup, kind):
            later_paths += setup.value[kind] * (setup.players > 2)
        elif card_type == Type.PATH:
            paths += setup.value[kind]
    starts, attacks, blocks, interrupts = held[0], held[1], held[2], held[3]
    opening = min(starts, 1), min(starts, 3) / 2, best_start / 4, starts > 0 and attacks > 0
    attack = np.sqrt(attacks), min(attacks, 10) / 3, min(damage, 60) / 15, hardest / 6
    quality = min(count_bits(sounds), 5) / 3, draws / 4, gifts / 4
    guard = np.sqrt(blocks), min(blocks, 10) / 3, min(count_bits(block_kinds), 5) / 3
    rest = np.sqrt(interrupts), paths / 10, later_paths / 10, min(len(hand), 16) / 6
    put_row(
        features, 0, (*opening, *attack, *quality, *guard, *rest, len(hand) >= setup.hand_limit)
    )


@inlined
def count_bits(bits: int) -> int:
    count = 0
    while bits:
        count, bits = count + 1, bits & (bits - 1)
    return count

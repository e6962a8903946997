"""Each seat's chance of winning at the start of a turn, for the search to cut rollouts short.

It is a softmax over the seats of a weighted sum of traits. It reads every hand, so it is only for
sampled worlds.
"""

import numpy as np

from agents.kungfood.judgement import needs_a_bystander, power
from cardtable.jit import Array, Record, compiled, scratch
from cardtable.layout import put_row
from cardtable.seats import MAX_PLAYERS, left_of
from kungfoodenv.deck import Type
from kungfoodenv.state import cards_in

TRAITS = 24
_TYPES = len(Type)

# For two players, and for more. Fitted to the heuristic's games by `experiments.fit_outlook`.
WEIGHTS = np.zeros((2, TRAITS))


@compiled
def describe(game: Record, setup: Record, seat: int, traits: Array) -> None:
    held = scratch(_TYPES, np.int64)
    damage = paths = draws = gifts = sounds = 0
    for kind in cards_in(game, seat):
        held[setup.type[kind]] += 1
        draws += setup.resolve[kind]
        gifts += setup.opportunity[kind]
        if setup.type[kind] == Type.ATTACK:
            damage += setup.value[kind]
            sounds |= 1 << (setup.sound[kind] & 31)
        elif setup.type[kind] == Type.PATH:
            paths += setup.value[kind] * (setup.players > 2 or not needs_a_bystander(setup, kind))
    starts, attacks, blocks, interrupts = held[0], held[1], held[2], held[3]
    variety = 0
    while sounds:
        variety, sounds = variety + 1, sounds & (sounds - 1)

    ki, most, least = game.scores[seat], 0, game.scores[seat]
    for places in range(1, setup.players):
        other = game.scores[left_of(setup, seat, places)]
        most, least = max(most, other), min(least, other)
    ahead, moves, fights = ki - most, seat == game.mover, starts > 0 and attacks > 0
    late = max(1 / np.sqrt(least), power(game.turn / setup.max_turns, 4))

    standing = ki / 10, np.sqrt(ki), paths / 10, game.charges[seat], ahead > 0, ahead == 0
    ending = late * (ahead > 0), late * (ahead == 0), late * max(-10, min(10, ahead)) / 10
    hand = min(starts, 1), min(starts, 2), min(starts, 4), np.sqrt(attacks), damage / 10, variety
    guard = np.sqrt(blocks), blocks, np.sqrt(interrupts), draws / 5, gifts / 5
    threat = min(1.5, damage / max(1, least if ahead > 0 else most)) * fights
    put_row(
        traits,
        0,
        (*standing, *ending, *hand, *guard, moves, moves * fights, threat, moves * threat),
    )


@compiled
def win_chance(game: Record, setup: Record, seat: int) -> float:
    traits, odds = scratch(TRAITS, np.float64), scratch(MAX_PLAYERS, np.float64)
    weights, best = WEIGHTS[int(setup.players > 2)], -np.inf
    for other in range(setup.players):
        describe(game, setup, other, traits)
        for at in range(TRAITS):
            odds[other] += weights[at] * traits[at]
        best = max(best, odds[other])
    total = 0.0
    for other in range(setup.players):
        odds[other] = 1 / power(1 + (best - odds[other]) / 64, 64)  # an exponential, without libm
        total += odds[other]
    return odds[seat] / total

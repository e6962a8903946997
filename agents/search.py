"""The `search` bot: rollouts over sampled worlds, for any game.

Each candidate action is tried in the same sampled worlds, which the heuristic then plays out for
every seat, each from its own knowledge. Sequential halving spends the simulations on the actions
that still look best. The heuristic's own choice stays in to the end, and is dropped only on
evidence, since a few hundred rollouts are noisy.
"""

from typing import Any

import numpy as np

from cardtable.chance import next_seed
from cardtable.jit import Array, Record, compiled, record, scratch
from cardtable.kernels import advance, list_actions
from cardtable.state import MAX_ACTIONS, is_over

MOST_MOVES = 1500  # of a rollout; only odd rules and decks get that far

RACE = record(
    count=np.int64,  # of the candidates still in; the first is the heuristic's
    worlds=np.int64,
    actions=(np.uint8, MAX_ACTIONS),
    edges=(np.float64, MAX_ACTIONS),  # the sum over worlds of the result, less that of the first
    squares=(np.float64, MAX_ACTIONS),
)


@compiled
def choose(
    game: Record,
    setup: Record,
    dice: Record,
    engine: Any,
    heuristic: Any,
    guide: Any,
    styles: Array,
    simulations: int,
    caution: float,
) -> int:
    race = scratch(1, RACE)[0]
    race.actions[0] = heuristic.choose(game, setup, dice, styles)
    mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
    engine.mark_legal(game, setup, mask)
    guide.narrow(game, setup, mask)
    mask[race.actions[0]] = 0
    race.count = 1 + list_actions(mask, race.actions[1:])

    stages = 0
    while 1 << stages < race.count:
        stages += 1
    for _ in range(stages):
        for _ in range(max(1, simulations // (stages * race.count))):
            try_in_one_world(game, setup, dice, engine, heuristic, guide, styles, race)
        halve(race)
    return race.actions[int(race.count > 1 and confidence(race, 1) > caution)] + 0


@compiled
def try_in_one_world(
    game: Record,
    setup: Record,
    dice: Record,
    engine: Any,
    heuristic: Any,
    guide: Any,
    styles: Array,
    race: Record,
) -> None:
    worlds, seat = scratch(2, engine.STATE), game.asked
    worlds[0] = game
    guide.imagine(worlds[0], setup, seat, next_seed(dice))
    world, first = worlds[1], 0.0
    for at in range(race.count):
        worlds[1] = worlds[0]
        action = race.actions[at] + 0
        for _ in range(MOST_MOVES):
            advance(engine, world, setup, action)
            if is_over(world) or guide.is_horizon(world, setup, game):
                break
            action = heuristic.choose(world, setup, dice, styles)
        result = guide.appraise(world, setup, seat)
        first = result if at == 0 else first
        race.edges[at] += result - first
        race.squares[at] += (result - first) * (result - first)
    race.worlds += 1


@compiled
def halve(race: Record) -> None:
    """Keeps the heuristic's choice, and the better half of the others, best first."""
    for last in range(2, race.count):
        for at in range(last, 1, -1):
            if race.edges[at] > race.edges[at - 1]:
                race.actions[at], race.actions[at - 1] = race.actions[at - 1], race.actions[at]
                race.edges[at], race.edges[at - 1] = race.edges[at - 1], race.edges[at]
                race.squares[at], race.squares[at - 1] = race.squares[at - 1], race.squares[at]
    race.count = 1 + race.count // 2


@compiled
def confidence(race: Record, at: int) -> float:
    """By how many standard errors a candidate beats the heuristic's choice."""
    spread = race.squares[at] - race.edges[at] * race.edges[at] / race.worlds
    return race.edges[at] / np.sqrt(max(spread, 0.0) + 1e-9)

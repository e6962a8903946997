"""The `search` bot: rollouts over sampled worlds, for any game.

Each candidate action is tried in the same sampled worlds. The heuristic then plays every seat for
a few turns, each from its own knowledge, and `agents.outlook` judges the result. Sequential halving
spends the simulations on the actions that still look best, and stops early when the answer is
plain. The heuristic's own choice stays in to the end, and is dropped only on evidence, since
rollouts are noisy and the outlook errs.
"""

from typing import Any, NamedTuple

import numpy as np

from agents.outlook import win_chance
from cardtable.chance import next_seed
from cardtable.jit import Array, Record, compiled, record, scratch
from cardtable.kernels import advance, list_actions
from cardtable.state import MAX_ACTIONS

LOOK_EVERY = 40  # worlds
ENOUGH, HOPELESS, DECISIVE = 0.3, 2.0, 3.0  # standard errors
TRIFLE = 0.001  # of a win


class Effort(NamedTuple):
    """How a game's guide wants it searched."""

    simulations: int  # of a decision
    turns: int  # that a rollout plays to their end
    doubt: float = 0.0  # the share of a win by which the outlook must favour another choice


RACE = record(
    count=np.int64,  # of the candidates still in; the first is the heuristic's
    worlds=np.int64,
    actions=(np.uint8, MAX_ACTIONS),
    results=(np.float64, MAX_ACTIONS),  # in the last world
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
    outlook: Array,
    simulations: int,
    turns: int,
    doubt: float,
) -> int:
    race = scratch(1, RACE)[0]
    race.actions[0] = heuristic.choose(game, setup, dice, styles)
    mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
    engine.mark_legal(game, setup, mask)
    guide.narrow(game, setup, mask)
    mask[race.actions[0]] = 0
    race.count = 1 + list_actions(mask, race.actions[1:])

    worlds, stages, spent = scratch(2, engine.STATE), 0, 0
    while 1 << stages < race.count:
        stages += 1
    for stage in range(1, stages + 1):
        while race.count > 1 and spent * stages < simulations * stage:
            worlds[0] = game
            guide.imagine(worlds[0], setup, game.asked, next_seed(dice))
            for at in range(race.count):
                worlds[1] = worlds[0]
                advance(engine, worlds[1], setup, race.actions[at])
                play_on(worlds[1], setup, dice, engine, heuristic, guide, styles, game.turn + turns)
                race.results[at] = judge(worlds[1], setup, guide, outlook[0], game.asked)
                race.results[at] -= doubt * (at > 0 and not worlds[1].scored)
            spent += race.count
            add_world(race)
            if race.worlds % LOOK_EVERY == 0:
                drop_hopeless(race)
                if race.count == 2 and lower_bound(race, 1, DECISIVE) > 0:
                    return race.actions[1] + 0
        halve(race)
    return race.actions[int(race.count > 1 and lower_bound(race, 1, ENOUGH) > 0)] + 0


@compiled
def play_on(
    world: Record,
    setup: Record,
    dice: Record,
    engine: Any,
    heuristic: Any,
    guide: Any,
    styles: Array,
    horizon: int,
) -> None:
    """Until the outlook can judge, or the round is scored: the next is a new deal in any case."""
    while not (world.scored or (world.turn >= horizon and guide.has_outlook(world, setup))):
        advance(engine, world, setup, heuristic.choose(world, setup, dice, styles))


@compiled
def judge(world: Record, setup: Record, guide: Any, outlook: Record, seat: int) -> float:
    if world.scored:
        return guide.appraise(world, setup, seat)
    return win_chance(world, setup, guide, outlook, seat)


@compiled
def add_world(race: Record) -> None:
    for at in range(race.count):
        edge = race.results[at] - race.results[0]
        race.edges[at] += edge
        race.squares[at] += edge * edge
    race.worlds += 1


@compiled
def drop_hopeless(race: Record) -> None:
    """Drops the candidates that can hardly be better than the heuristic's choice."""
    for at in range(race.count - 1, 0, -1):
        if lower_bound(race, at, -HOPELESS) < TRIFLE:
            race.count -= 1
            trade_places(race, at, race.count)


@compiled
def halve(race: Record) -> None:
    """Keeps the heuristic's choice, and the better half of the others, best first."""
    for last in range(2, race.count):
        for at in range(last, 1, -1):
            if race.edges[at] > race.edges[at - 1]:
                trade_places(race, at, at - 1)
    race.count = 1 + race.count // 2


@compiled
def trade_places(race: Record, one: int, other: int) -> None:
    race.actions[one], race.actions[other] = race.actions[other], race.actions[one]
    race.edges[one], race.edges[other] = race.edges[other], race.edges[one]
    race.squares[one], race.squares[other] = race.squares[other], race.squares[one]


@compiled
def lower_bound(race: Record, at: int, errors: float) -> float:
    """A candidate's mean edge over the heuristic's choice, less that many standard errors."""
    spread = race.squares[at] - race.edges[at] * race.edges[at] / race.worlds
    return (race.edges[at] - errors * np.sqrt(max(spread, 0.0))) / race.worlds

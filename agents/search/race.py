"""A race between candidate actions, each tried in the same sampled worlds.

Sequential halving spends the simulations on the actions that still look best, and stops early when
the answer is plain. The first candidate is the choice of the bot that plays the rollouts. It stays
in to the end, and loses only on evidence, since rollouts are noisy and values err.
"""

import numpy as np

from cardtable.compiler import Record, compiled, record
from cardtable.core.state import MAX_ACTIONS

LOOK_EVERY = 40  # worlds
ENOUGH, HOPELESS, DECISIVE = 0.3, 2.0, 3.0  # standard errors
TRIFLE = 0.001  # of a win

RACE = record(
    count=np.int64,  # of the candidates still in
    stages=np.int64,
    stage=np.int64,  # from 0
    worlds=np.int64,
    spent=np.int64,  # simulations
    actions=(np.uint8, MAX_ACTIONS),
    results=(np.float64, MAX_ACTIONS),  # in the last world
    edges=(np.float64, MAX_ACTIONS),  # the sum over worlds of the result, less that of the first
    squares=(np.float64, MAX_ACTIONS),
)


@compiled
def goes_on(race: Record, simulations: int, look_every: int) -> bool:
    """Drops the candidates that have lost, and says whether the rest need another world."""
    if race.worlds == 0:
        while 1 << race.stages < race.count:
            race.stages += 1
    elif race.worlds % look_every == 0:
        drop_hopeless(race)
        if race.count == 2 and lower_bound(race, 1, DECISIVE) > 0:
            return False
    while race.stage < race.stages:
        if race.count > 1 and race.spent * race.stages < simulations * (race.stage + 1):
            return True
        halve(race)
        race.stage += 1
    return False


@compiled
def winner(race: Record) -> int:
    return race.actions[int(race.count > 1 and lower_bound(race, 1, ENOUGH) > 0)] + 0


@compiled
def add_world(race: Record) -> None:
    for at in range(race.count):
        edge = race.results[at] - race.results[0]
        race.edges[at] += edge
        race.squares[at] += edge * edge
    race.worlds += 1
    race.spent += race.count


@compiled
def drop_hopeless(race: Record) -> None:
    """Drops the candidates that can hardly be better than the first."""
    for at in range(race.count - 1, 0, -1):
        if lower_bound(race, at, -HOPELESS) < TRIFLE:
            race.count -= 1
            trade_places(race, at, race.count)


@compiled
def halve(race: Record) -> None:
    """Keeps the first, and the better half of the others, best first."""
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
    """A candidate's mean edge over the first, less that many standard errors."""
    spread = race.squares[at] - race.edges[at] * race.edges[at] / race.worlds
    return (race.edges[at] - errors * np.sqrt(max(spread, 0.0))) / race.worlds

"""The `search` bot: rollouts over sampled worlds, for any game.

Each candidate action is tried in the same sampled worlds. The heuristic then plays every seat for
a few turns, each from its own knowledge, and the value network judges the result. Sequential
halving spends the simulations on the actions that still look best, and stops early when the answer
is plain. The heuristic's own choice stays in to the end, and is dropped only on evidence, since
rollouts are noisy and the value network errs.
"""

from typing import Any

import numpy as np

from agents.parameters import widened
from agents.search.value_network import VALUE_NETWORK, win_chance
from cardtable.compiler import Array, Record, compiled, record, scratch
from cardtable.core.kernels import advance, list_actions
from cardtable.core.rng import next_seed
from cardtable.core.state import MAX_ACTIONS

LOOK_EVERY = 40  # worlds
ENOUGH, HOPELESS, DECISIVE = 0.3, 2.0, 3.0  # standard errors
TRIFLE = 0.001  # of a win


RACE = record(
    count=np.int64,  # of the candidates still in; the first is the heuristic's
    worlds=np.int64,
    actions=(np.uint8, MAX_ACTIONS),
    results=(np.float64, MAX_ACTIONS),  # in the last world
    edges=(np.float64, MAX_ACTIONS),  # the sum over worlds of the result, less that of the first
    squares=(np.float64, MAX_ACTIONS),
)


def upgrade(argument: Any) -> Any:
    """The value network of a bot that was pickled when it had fewer fields."""
    return widened(argument, VALUE_NETWORK)


@compiled
def choose(
    state: Record,
    setup: Record,
    rng: Record,
    engine: Any,
    heuristic: Any,
    search_model: Any,
    param_sets: Array,
    value_net: Array,
    simulations: int,
    turns: int,
    doubt: float,
) -> int:
    race = scratch(1, RACE)[0]
    race.actions[0] = heuristic.choose(state, setup, rng, param_sets)
    mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
    engine.mark_legal(state, setup, mask)
    search_model.prune(state, setup, mask)
    mask[race.actions[0]] = 0
    race.count = 1 + list_actions(mask, race.actions[1:])

    worlds, stages, spent = scratch(2, engine.STATE), 0, 0
    while 1 << stages < race.count:
        stages += 1
    for stage in range(1, stages + 1):
        while race.count > 1 and spent * stages < simulations * stage:
            worlds[0] = state
            search_model.determinize(worlds[0], setup, state.asked, next_seed(rng))
            for at in range(race.count):
                worlds[1] = worlds[0]
                advance(engine, worlds[1], setup, race.actions[at])
                play_on(
                    worlds[1],
                    setup,
                    rng,
                    engine,
                    heuristic,
                    search_model,
                    param_sets,
                    state.turn + turns,
                )
                race.results[at] = judge(worlds[1], setup, search_model, value_net[0], state.asked)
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
    rng: Record,
    engine: Any,
    heuristic: Any,
    search_model: Any,
    param_sets: Array,
    horizon: int,
) -> None:
    """Until the value network can judge, or the round is scored: the next is a new deal anyway."""
    while not (world.scored or (world.turn >= horizon and search_model.can_estimate(world, setup))):
        advance(engine, world, setup, heuristic.choose(world, setup, rng, param_sets))


@compiled
def judge(world: Record, setup: Record, search_model: Any, value_net: Record, seat: int) -> float:
    if world.scored:
        return search_model.terminal_value(world, setup, seat)
    return win_chance(world, setup, search_model, value_net, seat)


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

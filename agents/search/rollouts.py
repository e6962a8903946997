"""`search-v0`: a race of rollouts by the heuristic, for any game.

After each candidate action the heuristic plays every seat for a few turns, each from its own
knowledge, and the value network judges the result.
"""

from typing import Any

import numpy as np

from agents.search.race import LOOK_EVERY, RACE, add_world, goes_on, winner
from agents.search.value_network import win_chance
from cardtable.compiler import Array, Record, compiled, scratch
from cardtable.core.masks import list_actions
from cardtable.core.moves import advance
from cardtable.core.rng import next_seed
from cardtable.core.state import MAX_ACTIONS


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

    worlds, horizon = scratch(2, engine.STATE), state.turn + turns
    while goes_on(race, simulations, LOOK_EVERY):
        worlds[0] = state
        search_model.determinize(worlds[0], setup, state.asked, next_seed(rng))
        for at in range(race.count):
            worlds[1] = worlds[0]
            advance(engine, worlds[1], setup, race.actions[at])
            play_on(worlds[1], setup, rng, engine, heuristic, search_model, param_sets, horizon)
            race.results[at] = judge(worlds[1], setup, search_model, value_net[0], state.asked)
            race.results[at] -= doubt * (at > 0 and not worlds[1].scored)
        add_world(race)
    return winner(race)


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

"""`search-v1`: a race of rollouts by a network's policy, for any game.

The candidates are the actions that the policy does not rule out. After each, the policy plays every
seat for a few turns, each from its own knowledge, and the network's critic judges the result. An
action then pays for being unlikely, so the race is for the best of log π + η·Q: one step of mirror
descent from the policy (arXiv 2304.13138).
"""

from typing import Any

import numpy as np

from agents.network import inference
from agents.search.belief import sample_world
from agents.search.race import RACE, add_world, goes_on, winner
from cardtable.compiler import Array, Record, compiled, scratch
from cardtable.core.masks import only_action
from cardtable.core.moves import advance
from cardtable.core.state import MAX_ACTIONS, is_over

LOOK_EVERY = 12  # worlds
WHOLE_ROUND = 0  # as the turns of a rollout


@compiled
def choose(
    state: Record,
    setup: Record,
    rng: Record,
    engine: Any,
    encoder: Any,
    search_model: Any,
    weights: Array,
    pruned: bool,
    belief: Array,
    simulations: int,
    turns: int,
    eta: float,
    reach: float,
    proposals: int,
) -> int:
    race, logits = scratch(1, RACE)[0], scratch(MAX_ACTIONS, np.float64)[: setup.actions]
    first = best_action(state, setup, engine, encoder, weights[0], pruned, logits)
    race.actions[0], race.count = first, 1
    for action in range(len(logits)):
        if logits[first] - logits[action] < reach:
            enter(race, action, logits)

    worlds = scratch(2, engine.STATE)
    while goes_on(race, simulations, LOOK_EVERY):
        sample_world(state, setup, rng, search_model, belief[0], proposals, worlds)
        for at in range(race.count):
            worlds[1], action = worlds[0], race.actions[at]
            race.results[at] = logits[action] / eta + roll_out(
                worlds[1], setup, engine, encoder, search_model, weights[0], pruned, action, turns
            )
        add_world(race)
    return winner(race)


@compiled
def enter(race: Record, action: int, logits: Array) -> None:
    """Actions of one logit look alike to the network, as two unseen cards do, so one will do."""
    for entered in race.actions[: race.count]:
        if logits[entered] == logits[action]:
            return
    race.actions[race.count] = action
    race.count += 1


@compiled
def roll_out(
    world: Record,
    setup: Record,
    engine: Any,
    encoder: Any,
    search_model: Any,
    weights: Record,
    pruned: bool,
    action: int,
    turns: int,
) -> float:
    """What the action comes to for the player who is asked, as a share of the win.

    The critic is asked at that player's first choice after so many turns, or in a new round.
    """
    seat, horizon = world.asked, world.turn + turns
    logits = scratch(MAX_ACTIONS, np.float64)[: setup.actions]
    while True:
        advance(engine, world, setup, action)
        if is_over(world) or (world.scored and turns == WHOLE_ROUND):
            return search_model.terminal_value(world, setup, seat)
        horizon *= not world.scored
        action = forced_action(world, setup, engine, pruned)
        if action >= 0:
            continue
        if world.asked == seat and world.turn >= horizon and turns != WHOLE_ROUND:
            reward = inference.estimate(world, setup, engine, encoder, weights, pruned)
            return (1 + reward * (setup.players - 1)) / setup.players
        action = best_action(world, setup, engine, encoder, weights, pruned, logits)


@compiled
def forced_action(state: Record, setup: Record, engine: Any, pruned: bool) -> int:
    """The one action that the network would weigh, or else -1. It costs no observation."""
    mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
    inference.mark_weighed(state, setup, engine, mask, pruned)
    return only_action(mask)


@compiled
def best_action(
    state: Record,
    setup: Record,
    engine: Any,
    encoder: Any,
    weights: Record,
    pruned: bool,
    logits: Array,
) -> int:
    """It also writes the logit of every action."""
    for action in range(len(logits)):
        logits[action] = -np.inf
    inference.write_logits(state, setup, engine, encoder, weights, pruned, logits)
    best = 0
    for action in range(len(logits)):
        best = action if logits[action] > logits[best] else best
    return best

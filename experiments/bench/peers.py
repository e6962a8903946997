"""Other libraries as contenders, each used as its documentation recommends."""

import itertools
import os
import random
import warnings
from typing import Any

import numpy as np

from cardtable.core.masks import pick_random
from experiments.bench.ours import agent_loop
from experiments.bench.timing import Contender

PGX = "Pgx leduc_holdem, 4,096 games"
ENVPOOL = "EnvPool LeducHoldem-v1, 1,024 games"
OPEN_SPIEL = "OpenSpiel gin_rummy"
PETTINGZOO = "PettingZoo leduc_holdem_v4"
_PGX_GAMES, _PGX_STEPS = 4096, 16
_ENVPOOL_GAMES = 1024  # it is no quicker with more


def pgx_leduc() -> Contender:
    """Under jit and vmap, with auto-reset. The loop and the choice of actions are compiled too."""
    os.environ.setdefault("JAX_PLATFORMS", "cpu")
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make("leduc_holdem")
    step_all = jax.vmap(auto_reset(env.step, env.init))

    def step(_: int, carried: tuple[Any, Any]) -> tuple[Any, Any]:
        state, key = carried
        key, for_actions, for_games = jax.random.split(key, 3)
        actions = act_randomly(for_actions, state.legal_action_mask)
        state = step_all(state, actions, jax.random.split(for_games, _PGX_GAMES))
        return state, key

    steps = jax.jit(lambda *carried: jax.lax.fori_loop(0, _PGX_STEPS, step, carried))
    key = jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, _PGX_GAMES))

    def play() -> int:
        nonlocal state, key
        state, key = jax.block_until_ready(steps(state, key))
        return _PGX_GAMES * _PGX_STEPS

    play()
    return Contender(state.observation[0].nbytes, play)


def envpool_leduc() -> Contender:
    """In C++, with one worker. Our kernel picks its actions, and a new deal counts as a step."""
    import envpool

    env = envpool.make("LeducHoldem-v1", "gymnasium", num_envs=_ENVPOOL_GAMES, num_threads=1)
    (observations, info), draws = env.reset(), itertools.count(0, _ENVPOOL_GAMES)
    actions = np.empty(_ENVPOOL_GAMES, np.int64)

    def play() -> int:
        nonlocal info
        masks = np.ascontiguousarray(info["legal_action_mask"]).view(np.int8)
        pick_random(0, _ENVPOOL_GAMES, masks, np.uint64(0), next(draws), actions)
        info = env.step(actions.astype(np.int32), info["env_id"])[4]
        return _ENVPOOL_GAMES

    play()
    return Contender(observations[0].nbytes, play)


def open_spiel_gin_rummy() -> Contender:
    """Chance moves are played, but do not count as steps."""
    import pyspiel

    game, rng = pyspiel.load_game("gin_rummy"), random.Random(0)

    def play() -> int:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            else:
                state.observation_tensor()
                state.apply_action(rng.choice(state.legal_actions()))
                steps += 1
        return steps

    return Contender(4 * game.observation_tensor_size(), play)


def pettingzoo_leduc() -> Contender:
    with warnings.catch_warnings(action="ignore"):
        from pettingzoo.classic import leduc_holdem_v4

    return agent_loop(leduc_holdem_v4.env)


PEERS = {
    PGX: pgx_leduc,
    ENVPOOL: envpool_leduc,
    OPEN_SPIEL: open_spiel_gin_rummy,
    PETTINGZOO: pettingzoo_leduc,
}

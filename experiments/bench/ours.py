"""Our environments as contenders."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

import agents
from cardtable.batch import Batch
from cardtable.options import Rules
from experiments.bench.timing import Contender

# Games that are dealt together are at first all in their opening, which is not typical.
WARM_STEPS = 600


def batch_play(name: str, rules: Rules, size: int, threads: int = 1, bot: str = "") -> Contender:
    batch = Batch(rules, size, 0, threads)
    player = agents.load(bot, rules) if bot else None

    def play() -> tuple[int, int]:
        batch.step(player.act_batch(batch) if player else batch.random_actions())
        return size, int(np.count_nonzero(batch.done))

    for _ in range(WARM_STEPS):
        play()
    return Contender(name, rules.layout.size, play, threads)


def filling(name: str, rules: Rules, size: int) -> Contender:
    """The limit: writing zeros to a batch's output arrays, and nothing else."""
    batch = Batch(rules, size, 0)
    arrays = batch.observation, batch.action_mask, batch.player, batch.rewards, batch.done

    def play() -> tuple[int, int]:
        for array in arrays:
            array.fill(0)
        return size, 0

    return Contender(name, rules.layout.size, play)


def agent_loop(name: str, make: Callable[[], Any]) -> Contender:
    """The loop of PettingZoo's documentation, for any of its environments."""
    env, seeds = make(), itertools.count()

    def play() -> tuple[int, int]:
        steps = 0
        env.reset(seed=next(seeds))
        for agent in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(env.action_space(agent).sample(observation["action_mask"]))
                steps += 1
        return steps, 1

    play()
    return Contender(name, env.observe(env.possible_agents[0])["observation"].nbytes, play)

"""Our environments as contenders."""

from collections.abc import Callable
from typing import Any

import numpy as np

import agents
from agents.bot import every_seat
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.state_array import StateArray
from cardtable.envs.batch import Batch
from experiments.bench.timing import Contender

# Games that are dealt together are at first all in their opening, which is not typical.
WARM_STEPS = 600
MOST_TO_COUNT = 1024  # a larger batch takes too few steps for a fair count of the games that end


def batch_play(
    name: str, rules: Rules, size: int, threads: int = 1, bot: Any = "", **shown: Any
) -> Contender:
    batch = Batch(rules, size, 0, threads, **shown)
    player = agents.load(bot, rules) if bot else None

    def play() -> tuple[int, int]:
        batch.step(player.act_batch(batch) if player else batch.random_actions())
        return size, int(np.count_nonzero(batch.done)) * (size <= MOST_TO_COUNT)

    for _ in range(WARM_STEPS):
        play()
    return Contender(name, batch.observation[0].nbytes, play, threads)


def uniform_policy(observations: Array, masks: Array) -> Array:
    """Costs next to nothing, so that what is timed is all that surrounds a user's network."""
    return masks / masks.sum(axis=1, keepdims=True)


def whole_games(name: str, rules: Rules, size: int, bot: str) -> Contender:
    """As tournaments and the search play: from deal to end in compiled code, unobserved."""
    player, seats = agents.load(bot, rules), every_seat(size)
    seeds, rewards = np.arange(size, dtype=np.uint64), np.zeros((size, rules.num_players), "f4")

    def play() -> tuple[int, int]:
        seeds[:] += size
        return player.play_seats(StateArray.dealt(rules, seeds), seats, seeds, rewards), size

    play()
    return Contender(name, 0, play)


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
    """The loop of PettingZoo's documentation, for any of its environments.

    The last step of each agent counts too, which favours short games.
    """
    env = make()
    env.reset(seed=0)  # once: some environments build themselves anew for each seed

    def play() -> tuple[int, int]:
        steps = 0
        env.reset()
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


def parallel_loop(name: str, make: Callable[[], Any]) -> Contender:
    """The loop of PettingZoo's documentation for its Parallel interface. A step is one move."""
    env = make()
    observations, _ = env.reset(seed=0)

    def play() -> tuple[int, int]:
        steps, (observations, _) = 0, env.reset()
        while env.agents:
            actions = {
                agent: env.action_space(agent).sample(observations[agent]["action_mask"])
                for agent in env.agents
            }
            observations, *_ = env.step(actions)
            steps += 1
        return steps, 1

    play()
    return Contender(name, observations[env.possible_agents[0]]["observation"].nbytes, play)

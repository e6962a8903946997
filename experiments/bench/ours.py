"""Our environments as contenders."""

import contextlib
import itertools
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import agents
from agents.bot import every_seat
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.masks import pick_random
from cardtable.core.state_array import StateArray
from cardtable.envs.batch import Batch
from cardtable.envs.seat import Seat
from experiments.bench.timing import Contender
from experiments.tournament.plan import Entrant, Kind, Plan
from experiments.tournament.referee import Referee, Task

# Games that are dealt together are at first all in their opening, which is not typical.
WARM_STEPS = 600


def batch_play(rules: Rules, size: int, threads: int = 1, bot: Any = "", **shown: Any) -> Contender:
    batch = Batch(rules, size, 0, threads, **shown)
    player = agents.load(bot, rules) if bot else None

    def play() -> int:
        batch.step(player.act_batch(batch) if player else batch.random_actions())
        return size

    for _ in range(WARM_STEPS):
        play()
    return Contender(batch.observation[0].nbytes, play, threads)


def learner(rules: Rules, size: int) -> Contender:
    """A step is a decision of the learner, with all that `heuristic` does until the next."""
    env, actions = agents.sb3_env(rules.game.id, size, 0, **rules.options()), np.empty(size, "i8")
    draws, observations = itertools.count(0, size), env.reset()

    def play() -> int:
        pick_random(0, size, env.action_masks().view(np.int8), np.uint64(0), next(draws), actions)
        env.step(actions)
        return size

    for _ in range(WARM_STEPS):
        play()
    return Contender(observations[0].nbytes, play)


def uniform_policy(observations: Array, masks: Array) -> Array:
    """Costs next to nothing, so that what is timed is all that surrounds a user's network."""
    return masks / masks.sum(axis=1, keepdims=True)


def whole_games(rules: Rules, size: int, bot: str) -> Contender:
    """As tournaments and the search play: from deal to end in compiled code, unobserved."""
    player, seats = agents.load(bot, rules), every_seat(size)
    seeds, rewards = np.arange(size, dtype=np.uint64), np.zeros((size, rules.num_players), "f4")

    def play() -> int:
        seeds[:] += size
        return player.play_seats(StateArray.dealt(rules, seeds), seats, seeds, rewards)

    play()
    return Contender(0, play)


def agent_loop(make: Callable[[], Any]) -> Contender:
    """The loop of PettingZoo's documentation, for any of its environments.

    The last step of each agent counts too, which favours short games.
    """
    env = make()
    env.reset(seed=0)  # once: some environments build themselves anew for each seed

    def play() -> int:
        steps = 0
        env.reset()
        for agent in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(env.action_space(agent).sample(observation["action_mask"]))
            steps += 1
        return steps

    play()
    return Contender(env.observe(env.possible_agents[0])["observation"].nbytes, play)


def parallel_loop(make: Callable[[], Any]) -> Contender:
    """The loop of PettingZoo's documentation for its Parallel interface. A step is one move."""
    env = make()
    observations, _ = env.reset(seed=0)

    def play() -> int:
        steps, (observations, _) = 0, env.reset()
        while env.agents:
            actions = {
                agent: env.action_space(agent).sample(observations[agent]["action_mask"])
                for agent in env.agents
            }
            observations, *_ = env.step(actions)
            steps += 1
        return steps

    play()
    return Contender(observations[env.possible_agents[0]]["observation"].nbytes, play)


def views(rules: Rules) -> Contender:
    """`env.seat(agent).view` before each move of random games. The moves are not timed."""
    env, seconds = rules.game.env(**rules.options()), 0.0
    env.reset(seed=0)

    def play() -> int:
        nonlocal seconds
        env.reset()
        while not env.outcome:
            agent, began = env.agent_selection, time.perf_counter()
            _ = env.seat(agent).view
            seconds += time.perf_counter() - began
            env.step(env.action_space(agent).sample(env.last()[0]["action_mask"]))
        return len(env.history)

    play()
    return Contender(0, play, clock=lambda: seconds)


def first_legal(seat: Seat) -> int:
    return seat.legal_actions[0]


def hosted(rules: Rules, cleanup: contextlib.ExitStack) -> Contender:
    """A tournament's games, with a user's bot that does next to nothing in every seat."""
    bot = Entrant("first_legal", Kind.USER, f"{__name__}:first_legal")
    plan = Plan(rules, (bot,), (((0,) * rules.num_players,),), 10**9, 0, 10.0)
    referee, deals = cleanup.enter_context(contextlib.closing(Referee(rules))), itertools.count()

    def play() -> int:
        chunk = referee.do(Task(plan, range(deal := next(deals), deal + 1)))
        if chunk.first_forfeits:
            raise RuntimeError(
                f"the benchmark's bot forfeited: {chunk.first_forfeits[0].traceback}"
            )
        return int(chunk.decisions.sum())

    play()
    return Contender(0, play)

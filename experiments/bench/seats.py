"""What a bot in Python pays for each decision, as contenders whose steps are decisions."""

import contextlib
import itertools
import time

from cardtable.core.game import Rules
from cardtable.envs.seat import Seat
from experiments.bench.timing import Contender, on_cores
from experiments.tournament.plan import Entrant, Kind, Plan
from experiments.tournament.referee import Referee, Task


def views(name: str, rules: Rules) -> Contender:
    """`env.seat(agent).view` before each move of random games. The moves are not timed."""
    env, seconds = rules.game.env(**rules.options()), 0.0
    env.reset(seed=0)

    def play() -> tuple[int, int]:
        nonlocal seconds
        env.reset()
        while not env.outcome:
            agent, began = env.agent_selection, time.perf_counter()
            _ = env.seat(agent).view
            seconds += time.perf_counter() - began
            env.step(env.action_space(agent).sample(env.last()[0]["action_mask"]))
        return len(env.history), 0

    play()
    return Contender(name, 0, play, clock=lambda: seconds)


def first_legal(seat: Seat) -> int:
    return seat.legal_actions[0]


def hosted(name: str, rules: Rules, cores: int, cleanup: contextlib.ExitStack) -> Contender:
    """A tournament's games, with a user's bot that does next to nothing in every seat."""
    bot = Entrant("first_legal", Kind.USER, f"{__name__}:first_legal")
    plan = Plan(rules, (bot,), (((0,) * rules.num_players,),), 10**9, 0, 10.0)
    referee, deals = cleanup.enter_context(contextlib.closing(Referee(rules))), itertools.count()

    def play() -> tuple[int, int]:
        chunk = referee.do(Task(plan, range(deal := next(deals), deal + 1)))
        if chunk.first_forfeits:
            raise RuntimeError(
                f"the benchmark's bot forfeited: {chunk.first_forfeits[0].traceback}"
            )
        return int(chunk.decisions.sum()), 1

    with on_cores(cores):  # which its process inherits
        play()
    return Contender(name, 0, play, cores)

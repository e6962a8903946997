"""One run of the benchmark, and its two tables."""

import contextlib
from dataclasses import dataclass
from functools import partial
from typing import Any

from rich import box
from rich.table import Table

import agents
from cardtable.core.extras import require
from cardtable.core.game import Rules
from cardtable.core.options import IntRange
from experiments.bench import costs, machine, ours, peers, seats
from experiments.bench.timing import Contender, on_cores
from experiments.games import NAMES, rules_for
from experiments.terminal import console, progress_bar

BATCH, LARGE_BATCH = 1024, 32_768
_FOR_LEARNERS: dict[str, Any] = {"observation": "float", "actions": "sensible"}
TARGETS = {
    "batch / Pgx": ">= 2.5",
    "float and sensible / raw": ">= 0.33",
    "agent_iter loop / PettingZoo": ">= 15",
    "Parallel loop / agent_iter loop": ">= 0.5",
    "env.seat(agent).view": "<= 25 µs",
    "a tournament's cost for each act(seat)": "<= 100 µs",
}


@dataclass(frozen=True)
class Bench:
    turns: int = 9
    seconds: float = 0.25  # of each contender in each turn
    full: bool = False  # start-up and memory too, which takes minutes

    def __post_init__(self) -> None:
        IntRange(1, 1000)("turns", self.turns)
        if not 0 < self.seconds <= 60:
            raise ValueError(f"seconds must be above 0 and at most 60, not {self.seconds!r}")


def bench(settings: Bench | None = None) -> list[Contender]:
    """Prints the tables, and returns what was timed."""
    settings = settings or Bench()
    if settings.full:
        require("bench", "psutil")
    games = [rules_for(name, {}) for name in NAMES]
    with progress_bar() as bar, contextlib.ExitStack() as cleanup:
        task = bar.add_task("warming up", total=settings.turns)
        others, missing = _peers()
        own = [_contenders(rules, cleanup) for rules in games]
        everyone = [*(one for game in own for one in game.values()), *others.values()]
        for _ in range(settings.turns):
            for contender in everyone:
                with on_cores(contender.cores):
                    contender.take_turn(settings.seconds)
            bar.update(task, advance=1, description="timing")
        figures = [_ratios(rules, game, others) for rules, game in zip(games, own, strict=True)]
        for rules, rows in zip(games, figures if settings.full else (), strict=False):
            bar.update(task, description="start-up and memory")
            rows += costs.start_up(rules) + costs.memory(rules)
    _print(everyone, games, figures, missing)
    return everyone


def _peers() -> tuple[dict[str, Contender], list[str]]:
    found, missing = {}, []
    for name, make in peers.PEERS.items():
        try:
            with on_cores(1):  # so that the threads which a peer starts share that core
                found[name] = make()
        except ImportError:
            missing.append(name)
    return found, missing


def _contenders(rules: Rules, cleanup: contextlib.ExitStack) -> dict[str, Contender]:
    def batch(name: str, size: int = BATCH, **settings: Any) -> Contender:
        return ours.batch_play(name, rules, size, **settings)

    game: Any = rules.game
    two, policy = rules.replace(num_players=2), agents.Policy(ours.uniform_policy, **_FOR_LEARNERS)
    made = {
        "batch": batch(f"batch of {BATCH:,}"),
        "shown": batch("the same, float and sensible", **_FOR_LEARNERS),
    }
    if ("raw", "none") in game.encodings:
        made["memory"] = batch("the same, raw with no memory", memory="none")
        made["both"] = batch("the same, float with no memory", memory="none", **_FOR_LEARNERS)
    made |= {
        "tenfold": batch(f"batch of {10 * BATCH:,}", 10 * BATCH),
        "large": batch(f"batch of {LARGE_BATCH:,}", LARGE_BATCH),
        "threads": batch("the same on two threads", LARGE_BATCH, threads=2),
        "policy": batch("a Policy on the float batch", bot=policy, **_FOR_LEARNERS),
        "heuristic": batch("heuristic on the batch", bot="heuristic"),
        "whole": ours.whole_games("heuristic, whole games", rules, 64, "heuristic"),
        "fill": ours.filling("only filling the arrays", rules, BATCH),
        "loop": ours.agent_loop("agent_iter loop", game.env),
        "pair": ours.agent_loop("the same, 2 players", partial(game.env, num_players=2)),
        "parallel": ours.parallel_loop(
            "Parallel loop, 2 players", partial(game.make_parallel_env, num_players=2)
        ),
        "view": seats.views("a seat's view, 2 players", two),
        "hosted": seats.hosted("a hosted bot, 2 players", two, 1, cleanup),
        "apart": seats.hosted("the same on two cores", two, 2, cleanup),
    }
    for contender in made.values():
        contender.name = f"{game.title}, {contender.name}"
    return made


def _ratios(
    rules: Rules, own: dict[str, Contender], others: dict[str, Contender]
) -> list[tuple[str, str]]:
    everyone = own | others

    def ratio(one: str, other: str) -> str:
        has_both = one in everyone and other in everyone
        return f"{everyone[one].ratio_to(everyone[other]):.3g}" if has_both else ""

    def microseconds(one: str) -> str:
        return f"{1e6 / own[one].steps_a_second:.0f} µs"

    return [
        ("batch / Pgx", ratio("batch", peers.PGX)),
        ("batch / OpenSpiel", ratio("batch", peers.OPEN_SPIEL)),
        ("batch / only filling its arrays", ratio("batch", "fill")),
        ("float and sensible / raw", ratio("shown", "batch")),
        ("no memory / perfect memory", ratio("memory", "batch")),
        ("two threads / one", ratio("threads", "large")),
        ("agent_iter loop / PettingZoo", ratio("loop", peers.PETTINGZOO)),
        ("Parallel loop / agent_iter loop", ratio("parallel", "pair")),
        ("a Policy on the batch / random play", ratio("policy", "shown")),
        ("heuristic on the batch / random play", ratio("heuristic", "batch")),
        ("heuristic, whole games / random play", ratio("whole", "batch")),
        ("env.seat(agent).view", microseconds("view")),
        ("a tournament's cost for each act(seat)", microseconds("hosted")),
        ("the same with a core to spare", microseconds("apart")),
        ("time for ten times the games", f"{10 * own['batch'].ratio_to(own['tenfold']):.1f}"),
        ("bytes a state", str(rules.game.engine.STATE.itemsize)),
    ]


def _print(
    everyone: list[Contender],
    games: list[Rules],
    figures: list[list[tuple[str, str]]],
    missing: list[str],
) -> None:
    speeds = _table("environment", "steps/s", "games/s", "bytes an observation")
    for one in everyone:
        games_a_second = f"{one.games_a_second:,.0f}" if one.games else ""
        size = f"{one.observation_bytes:,}" if one.observation_bytes else ""
        speeds.add_row(one.name, f"{one.steps_a_second:,.0f}", games_a_second, size)
    ratios = _table("measure", *(rules.game.title for rules in games), "target")
    for row in zip(*figures, strict=True):
        (name, *_), cells = zip(*row, strict=True)
        if any(cells):
            ratios.add_row(name, *cells, TARGETS.get(name, ""))
    out = console()
    out.print(machine.describe())
    out.print("Ours have default rules. Four players and one core, unless the row says otherwise.")
    out.print(speeds, ratios)
    out.print("The peers play other games, mostly simpler ones.")
    if missing:
        out.print(f'Not installed: {"; ".join(missing)}. To add them: pip install ".[bench]"')


def _table(first: str, *others: str) -> Table:
    table = Table(first, box=box.MARKDOWN)
    for name in others:
        table.add_column(name, justify="right")
    return table

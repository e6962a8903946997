"""One run of the benchmark, and its two tables."""

import os
import platform
from dataclasses import dataclass
from functools import partial
from typing import Any

from rich import box
from rich.table import Table

from cardtable.core.game import Rules
from cardtable.core.options import IntRange
from experiments.bench import costs, ours, peers
from experiments.bench.timing import Contender, on_cores
from experiments.extras import require
from experiments.games import NAMES, rules_for
from experiments.terminal import console, progress_bar

BATCH, LARGE_BATCH = 1024, 32_768
_FOR_LEARNERS: dict[str, Any] = {"observation": "float", "actions": "sensible"}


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
    with progress_bar() as bar:
        task = bar.add_task("warming up", total=settings.turns)
        others, missing = _peers()
        own = [_contenders(rules) for rules in games]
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


def _contenders(rules: Rules) -> dict[str, Contender]:
    makers = {
        "batch": partial(ours.batch_play, f"batch of {BATCH:,}", rules, BATCH),
        "shown": partial(
            ours.batch_play, "the same, float and sensible", rules, BATCH, **_FOR_LEARNERS
        ),
        "tenfold": partial(ours.batch_play, f"batch of {10 * BATCH:,}", rules, 10 * BATCH),
        "large": partial(ours.batch_play, f"batch of {LARGE_BATCH:,}", rules, LARGE_BATCH),
        "threads": partial(ours.batch_play, "the same on two threads", rules, LARGE_BATCH, 2),
        "heuristic": partial(
            ours.batch_play, "heuristic on the batch", rules, BATCH, 1, "heuristic"
        ),
        "whole": partial(ours.whole_games, "heuristic, whole games", rules, 64, "heuristic"),
        "fill": partial(ours.filling, "only filling the arrays", rules, BATCH),
        "loop": partial(ours.agent_loop, "agent_iter loop", rules.game.env),
    }
    made = {key: make() for key, make in makers.items()}
    for contender in made.values():
        contender.name = f"{rules.game.title}, {contender.name}"
    return made


def _ratios(
    rules: Rules, own: dict[str, Contender], others: dict[str, Contender]
) -> list[tuple[str, str]]:
    pairs = [
        ("batch / Pgx", own["batch"], others.get(peers.PGX)),
        ("batch / OpenSpiel", own["batch"], others.get(peers.OPEN_SPIEL)),
        ("batch / only filling its arrays", own["batch"], own["fill"]),
        ("float and sensible / raw", own["shown"], own["batch"]),
        ("two threads / one", own["threads"], own["large"]),
        ("agent_iter loop / PettingZoo", own["loop"], others.get(peers.PETTINGZOO)),
        ("heuristic on the batch / random play", own["heuristic"], own["batch"]),
        ("heuristic, whole games / random play", own["whole"], own["batch"]),
    ]
    return [
        *((name, f"{one.ratio_to(other):.3g}") for name, one, other in pairs if other),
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
        speeds.add_row(
            one.name, f"{one.steps_a_second:,.0f}", games_a_second, f"{one.observation_bytes:,}"
        )
    ratios = _table("measure", *(rules.game.title for rules in games))
    for row in zip(*figures, strict=True):
        ratios.add_row(row[0][0], *(figure for _, figure in row))
    out = console()
    out.print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    out.print("Ours have four players and default rules. One core, unless the row says otherwise.")
    out.print(speeds, ratios)
    out.print("The peers play other games, mostly simpler ones.")
    if missing:
        out.print(f'Not installed: {"; ".join(missing)}. To add them: pip install ".[bench]"')


def _table(first: str, *others: str) -> Table:
    table = Table(first, box=box.MARKDOWN)
    for name in others:
        table.add_column(name, justify="right")
    return table

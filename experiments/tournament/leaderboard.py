"""The tables of docs/leaderboard.md: the built-in bots, at five kinds of table."""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from cardtable.core.files import PathLike, atomic_write
from cardtable.core.rng import fold_in
from experiments.games import rules_for
from experiments.tournament import Results, Settings, print_results, tournament
from experiments.tournament.folder import JOURNAL, SETTINGS, read_plan
from experiments.tournament.journal import open_journal
from experiments.tournament.output import summary
from experiments.tournament.plan import Plan
from experiments.tournament.resume import as_stored
from experiments.tournament.run import make_plan
from experiments.tournament.settings import MAX_DEALS
from experiments.tournament.statistics.pooled import pool
from experiments.tournament.statistics.results import Tally

BOTS = ("heuristic@plain", "heuristic", "search", "ppo")
MORE_DEALS = 20  # times as many, among the quick bots alone
BEGIN, END = "<!-- begin tables -->", "<!-- end tables -->"
_COLUMNS = (
    *("bot", "rating", "rating, 95%", "win rate", "win rate, 95%"),
    *("adjusted win rate", "adjusted, 95%"),
    *("mean score", "shared wins", "turn limits", "no winner", "forfeits"),
)
_MARKDOWN = str.maketrans({char: f"\\{char}" for char in "\\`*_[]<>|&~$"})


class Board(NamedTuple):
    game: str
    options: dict[str, Any]
    cost: int = 1  # it gets this many times fewer deals, since a deal takes so much longer


BOARDS = {
    "kaboo-2": Board("kaboo", {"num_players": 2}),
    "kungfood-v1-2": Board("kungfood-v1", {"num_players": 2}),
    "kaboo-4": Board("kaboo", {"num_players": 4}, cost=3),
    "kungfood-v1-4": Board("kungfood-v1", {"num_players": 4}, cost=3),
    "kaboo-match": Board("kaboo", {"num_players": 2, "rounds": 5}, cost=3),
}


@dataclass(frozen=True)
class LeaderboardSettings:
    bots: Sequence[str] = BOTS
    deals: int = 90  # of the two-player tournaments
    out: PathLike = "runs/leaderboard"
    page: PathLike | None = None  # a Markdown file, in which the tables are replaced
    seed: int = 0
    anchor: str = "heuristic"
    workers: int | None = None
    cluster: str | None = None


def leaderboard(settings: LeaderboardSettings) -> str:
    """Plays the tournaments, or goes on with them, and returns their tables in Markdown."""
    if settings.page is not None:
        _around_tables(Path(settings.page))  # a wrong page is refused before the long wait
    tables = "\n".join(_section(*_play(settings, name)) for name in BOARDS)
    atomic_write(Path(settings.out, "leaderboard.md"), tables)
    if settings.page is not None:
        before, after = _around_tables(Path(settings.page))
        atomic_write(settings.page, f"{before}{BEGIN}\n\n{tables}\n{END}{after}")
    return tables


def _play(settings: LeaderboardSettings, name: str) -> tuple[Results, Plan | None]:
    """The results of a board, and the plan of the further games to which its ratings are fitted."""
    board = BOARDS[name]
    whole = Settings(
        rules_for(board.game, board.options),
        settings.bots,
        deals=-(-settings.deals // board.cost),
        seed=settings.seed,
        anchor=settings.anchor,
        workers=settings.workers,
        cluster=settings.cluster,
        adjust_luck=True,
    )
    results = tournament(dataclasses.replace(whole, out=_folder(whole, Path(settings.out, name))))
    plan, more = results.plan, None
    everyone = list(range(len(plan.entrants)))
    tallies, quick = [(_tally(results), everyone)], list(filter(plan.is_quick, everyone))
    if 2 <= len(quick) < len(everyone):
        among_quick = dataclasses.replace(
            whole,
            bots=[plan.entrants[bot].spec for bot in quick],
            deals=min(MORE_DEALS * plan.deals, MAX_DEALS),
            out=results.folder / "quick",
            seed=int(fold_in(settings.seed, 0)),
            anchor=None,
            adjust_luck=False,  # for these, more deals cost less
        )
        tallies.append((more := _tally(tournament(among_quick)), quick))
    print_results(results := pool(results, tallies), brief=True)
    print()
    return results, more.plan if more else None


def _folder(settings: Settings, first: Path) -> Path:
    """One that holds other bots, as an earlier leaderboard's does, is left as it is."""

    def is_free(folder: Path) -> bool:
        if not (folder / SETTINGS).is_file():
            return True
        return as_stored(make_plan(settings), folder).names == read_plan(folder).names

    later = (Path(f"{first}.{number}") for number in itertools.count(2))
    return next(filter(is_free, itertools.chain([first], later)))


def _tally(results: Results) -> Tally:
    tally = Tally(results.plan)
    with open_journal(results.folder / JOURNAL, results.plan, to_write=False) as journal:
        for chunk in journal.chunks():
            tally.add(chunk)
    return tally


def _section(results: Results, more: Plan | None) -> str:
    sizes = f"{summary.size(results.plan)}; seed {results.plan.seed}."
    if more is not None:
        slow = [
            name for bot, name in enumerate(results.plan.names) if not results.plan.is_quick(bot)
        ]
        sizes += f" Without {', '.join(slow)}, {summary.size(more)} more."
    columns, *rows = summary.figures(results.standings, _COLUMNS)
    lines = [
        f"## {summary.title(results.plan.rules)}",
        "",
        sizes.translate(_MARKDOWN),
        "",
        _row(columns),
        _row(["---", *["--:"] * (len(columns) - 1)]),
        *map(_row, rows),
        "",
        *(verdict.translate(_MARKDOWN) for verdict in summary.verdicts(results)),
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cell.translate(_MARKDOWN) for cell in cells)} |"


def _around_tables(page: Path) -> tuple[str, str]:
    before, _, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        raise ValueError(f"{page} must have the lines {BEGIN} and {END}")
    return before, after

"""The tables of docs/leaderboard.md: every built-in bot, in six tournaments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import agents
from cardtable.core.files import PathLike, atomic_write
from experiments.games import rules_for
from experiments.tournament import Results, Settings, print_results, tournament
from experiments.tournament.output import phrases

BEGIN, END = "<!-- begin tables -->", "<!-- end tables -->"
_COLUMNS = (
    *("bot", "rating", "rating, 95%", "win rate", "win rate, 95%"),
    *("mean score", "shared wins", "turn limits", "no winner", "forfeits", "a decision"),
)
_MARKDOWN = str.maketrans({char: f"\\{char}" for char in "\\`*_[]<>|&~$"})


class Board(NamedTuple):
    game: str
    options: dict[str, Any]
    cost: int = 1  # it gets this many times fewer deals, since a deal takes so much longer


BOARDS = {
    "kaboo-2": Board("kaboo", {"num_players": 2}),
    "kungfood-v1-2": Board("kungfood-v1", {"num_players": 2}),
    "kungfood-2": Board("kungfood", {"num_players": 2}),
    "kaboo-4": Board("kaboo", {"num_players": 4}, cost=3),
    "kungfood-4": Board("kungfood", {"num_players": 4}, cost=3),
    "kaboo-match": Board("kaboo", {"num_players": 2, "rounds": 5}, cost=3),
}


@dataclass(frozen=True)
class LeaderboardSettings:
    bots: Sequence[str] = agents.BUILT_IN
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
    tables = "\n".join(_section(_play(settings, name)) for name in BOARDS)
    atomic_write(Path(settings.out, "leaderboard.md"), tables)
    if settings.page is not None:
        before, after = _around_tables(Path(settings.page))
        atomic_write(settings.page, f"{before}{BEGIN}\n\n{tables}\n{END}{after}")
    return tables


def _play(settings: LeaderboardSettings, name: str) -> Results:
    board = BOARDS[name]
    results = tournament(
        Settings(
            rules_for(board.game, board.options),
            settings.bots,
            deals=-(-settings.deals // board.cost),
            out=Path(settings.out, name),
            seed=settings.seed,
            anchor=settings.anchor,
            workers=settings.workers,
            cluster=settings.cluster,
        )
    )
    print_results(results, brief=True)
    print()
    return results


def _section(results: Results) -> str:
    columns = phrases.columns(results, _COLUMNS)
    lines = [
        f"## {phrases.title(results.plan)}",
        "",
        f"{phrases.size(results.plan)}; seed {results.plan.seed}.",
        "",
        _row(columns),
        _row(["---", *["--:"] * (len(columns) - 1)]),
        *(_row(phrases.COLUMNS[name](bot) for name in columns) for bot in results.standings),
        "",
        *(verdict.translate(_MARKDOWN) for verdict in phrases.verdicts(results)),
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

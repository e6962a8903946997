"""The table of docs/leaderboard.md: the baselines as they ship, and `search` rated against them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import kabooenv.kaboo_v0
import kungfoodenv.kungfood_v1
from cardtable.core.files import PathLike, atomic_write
from cardtable.core.game import Rules
from experiments.rating.output import markdown
from experiments.rating.results import Ratings
from experiments.rating.run import rate
from experiments.tournament.output.summary import elo, span, title

BOTS = ("search",)
BEGIN, END = "<!-- begin tables -->", "<!-- end tables -->"


class Board(NamedTuple):
    rules: Rules
    games: int  # among the baselines
    cost: int = 1  # `BOTS` get this many times fewer deals, since a deal takes so much longer


_KABOO, _KUNG_FOOD = kabooenv.kaboo_v0.Rules, kungfoodenv.kungfood_v1.Rules
BOARDS = {
    "kaboo-2": Board(_KABOO(num_players=2), 90_000),
    "kungfood-v1-2": Board(_KUNG_FOOD(num_players=2), 90_000),
    "kaboo-4": Board(_KABOO(num_players=4), 108_000, cost=6),
    "kungfood-v1-4": Board(_KUNG_FOOD(num_players=4), 108_000, cost=6),
    "kaboo-match": Board(_KABOO(num_players=2, rounds=5), 60_000, cost=3),
}


def leaderboard(deals: int, out: PathLike, page: PathLike | None = None, **settings: Any) -> str:
    """Plays the games, or goes on with them, and returns the table in Markdown.

    `deals` are those of a two-player game. The table also takes the place of the one in `page`.
    """
    if page is not None:
        _around_table(Path(page))  # a wrong page is refused before the long wait
    text = table(
        rate(
            board.rules,
            BOTS,
            deals=-(-deals // board.cost),
            out=Path(out, name, "gauntlet"),
            **{"adjust_luck": True} | settings,
        )
        for name, board in BOARDS.items()
    )
    atomic_write(Path(out, "leaderboard.md"), text)
    if page is not None:
        before, after = _around_table(Path(page))
        atomic_write(page, f"{before}{BEGIN}\n\n{text}\n{END}{after}")
    return text


def table(boards: Iterable[Ratings]) -> str:
    rows = []
    for ratings in boards:
        names = [*ratings, *reversed(ratings.baselines.bots)]
        cells = [
            f"{elo(rating.value)} ({span(rating, elo)})" if rating.width else elo(rating.value)
            for rating in (ratings[name].rating for name in names)
        ]
        games = f"{ratings.plan.games:,}", f"{ratings.baselines.games:,}"
        rows.append([title(ratings.plan.rules), *cells, *games])
    return markdown([["game", *names, f"games of {names[0]}", "among baselines"], *rows])


def _around_table(page: Path) -> tuple[str, str]:
    before, _, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        raise ValueError(f"{page} must have the lines {BEGIN} and {END}")
    return before, after

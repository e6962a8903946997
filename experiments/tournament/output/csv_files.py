"""The three CSV files. Columns may be added to them, but none is ever renamed or dropped."""

import contextlib
import csv
import hashlib
import io
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cardtable.core.files import atomic_open
from cardtable.core.game import Rules
from experiments.tournament.chunk import Cause, Chunk
from experiments.tournament.folder import FORMAT_VERSION
from experiments.tournament.plan import Plan, default_options
from experiments.tournament.statistics.bootstrap import Estimate
from experiments.tournament.statistics.results import Results, Standing

GAME_COLUMNS = (
    *("game", "deal", "seed", "lineup", "seat", "bot"),
    *("win", "score", "ended_by", "forfeit", "moves"),
)


def write_games(path: Path, plan: Plan, chunks: Iterable[Chunk]) -> None:
    stamp = _stamp(plan.rules)
    with _writing(path) as writer:
        writer.writerow([*GAME_COLUMNS, *stamp])
        for chunk in chunks:
            constants = map(itertools.repeat, map(str, stamp.values()))
            writer.writerows(zip(*_game_columns(plan, chunk), *constants, strict=False))


def write_ratings(path: Path, results: Results) -> None:
    rows = [standing_row(standing, results.anchor) for standing in results.standings]
    write_rows(path, rows, results.plan.rules)


def standing_row(standing: Standing, anchor: str | None) -> dict[str, Any]:
    return {
        "bot": as_text(standing.bot),
        "games": standing.games,
        "seats": standing.seats,
        **interval("win_rate", standing.win_rate, 6),
        **interval("rating", standing.rating, 2),
        **interval("mean_score", standing.mean_score, 4),
        "shared_wins": standing.shared_wins,
        "turn_limits": standing.turn_limits,
        "forfeits": standing.forfeits,
        "decisions": standing.decisions,
        "seconds_per_decision": (seconds := standing.seconds_per_decision) and f"{seconds:.3g}",
        "zero_rating": as_text(anchor or "mean"),
        "no_winner": standing.no_winner,
        **interval("adjusted_win_rate", standing.adjusted_win_rate, 6),
        "unusable_replies": standing.unusable_replies,
    }


def write_pairs(path: Path, results: Results) -> None:
    rows = [
        {
            "bot": as_text(bot),
            "opponent": as_text(opponent),
            "games": pair.games,
            **interval("win_share", pair.win_share, 6),
            **interval("rating_lead", pair.rating_lead, 2),
            "told_apart": int(pair.told_apart),
            "no_winner": pair.no_winner,
        }
        for (bot, opponent), pair in results.pairs.items()
    ]
    write_rows(path, rows, results.plan.rules)


def changed_options(rules: Rules) -> dict[str, str]:
    """The number of players, and each option that is not its default. A deck is its digest."""
    defaults = default_options(rules)
    return {
        name: _digest(value) if isinstance(value, dict) else str(value)
        for name, value in rules.options().items()
        if name == "num_players" or value != defaults[name]
    }


def _game_columns(plan: Plan, chunk: Chunk) -> Iterator[list[Any]]:
    games, seats = plan.games_of(chunk.deals), np.arange(plan.rules.num_players)
    deals, seatings = np.divmod(games, len(plan.seatings))
    lineups = np.repeat(range(len(plan.lineups)), [len(lineup) for lineup in plan.lineups])
    names = np.array([as_text(name) for name in plan.names], object)
    shares = np.array(["0", *(f"{1 / winners:.10g}" for winners in seats + 1)], object)
    endings = np.array(plan.rules.game.endings, object)[chunk.ended_by]
    for cause in Cause:
        endings[chunk.cause == cause] = cause.name.lower()
    columns = {
        "game": games[:, None],
        "deal": deals[:, None],
        "seed": plan.deal_seed(games)[:, None],
        "lineup": lineups[seatings, None],
        "seat": seats,
        "bot": names[plan.seatings[seatings]],
        "win": shares[chunk.winners * chunk.winners.sum(axis=1, keepdims=True)],
        "score": np.where(chunk.cause[:, None] == 0, chunk.scores.astype(object), ""),
        "ended_by": endings[:, None],
        "forfeit": (chunk.forfeiter[:, None] == seats).astype(int),
        "moves": chunk.moves[:, None],
    }
    for name in GAME_COLUMNS:
        yield np.broadcast_to(columns[name], chunk.winners.shape).ravel().tolist()


def _stamp(rules: Rules) -> dict[str, Any]:
    """The last columns of every row, so that rows can be filtered and pooled, and still be read."""
    options = " ".join(f"{name}={value}" for name, value in changed_options(rules).items())
    return {"format_version": FORMAT_VERSION, "game_version": rules.game.id, "options": options}


def write_rows(path: Path, rows: Sequence[dict[str, Any]], rules: Rules | None = None) -> None:
    """With `rules`, each row ends with the game and its options. Users' text needs `as_text`."""
    stamp = _stamp(rules) if rules else {}
    with _writing(path) as writer:
        writer.writerow([*rows[0], *stamp])
        writer.writerows([*row.values(), *stamp.values()] for row in rows)


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[Any]:
    with atomic_open(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        yield csv.writer(text, lineterminator="\n")
        text.detach()


def interval(name: str, estimate: Estimate | None, digits: int) -> dict[str, str]:
    cells = [
        "" if np.isnan(value) else f"{value:z.{digits}f}" for value in estimate or [np.nan] * 3
    ]
    return dict(zip([name, f"{name}_low", f"{name}_high"], cells, strict=True))


def as_text(name: str) -> str:
    """A spreadsheet would take some names for formulas."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def _digest(value: Any) -> str:
    return "sha256:" + hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]

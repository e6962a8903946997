"""The learning curve, as a table and as a plot."""

import csv
import io
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from cardtable.core.files import atomic_open, atomic_write, holds
from cardtable.core.options import IntRange
from cardtable.core.text import printable
from experiments.training.settings import Training, name_of


class Point(NamedTuple):
    steps: int
    players: int
    win_rate: float
    margin: float  # half the width of its 95% interval
    games: int

    @classmethod
    def parse(cls, steps: Any, players: Any, win_rate: Any, margin: Any, games: Any) -> "Point":
        players = IntRange(1)("players", players)
        return cls(int(steps), players, float(win_rate), float(margin), int(games))


def write_curve(settings: Training, curve: Sequence[Point]) -> None:
    """Files that already show this curve are left alone. The table comes last, to tell."""
    table, plot, text = settings.out / "curve.csv", settings.out / "curve.png", io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([Point._fields, *curve])
    if plot.exists() and holds(table, text.getvalue()):
        return
    # A yardstick's name may have letters that the font lacks.
    with atomic_open(plot) as file, warnings.catch_warnings(action="ignore", category=UserWarning):
        _plot(settings, curve).savefig(file, format="png", dpi=120)
    atomic_write(table, text.getvalue())


def _plot(settings: Training, curve: Sequence[Point]) -> Figure:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for players in sorted({point.players for point in curve}):
        points = [point for point in curve if point.players == players]
        steps, rates = [point.steps for point in points], [point.win_rate for point in points]
        (line,) = axes.plot(steps, rates, marker=".", label=f"{players} players")
        low, high = ([p.win_rate + side * p.margin for p in points] for side in (-1, 1))
        axes.fill_between(steps, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
        axes.axhline(1 / players, color=line.get_color(), linestyle=":", linewidth=1)
    yardstick = printable(name_of(settings.yardstick))
    yardstick = yardstick if len(yardstick) <= 40 else f"…{yardstick[-39:]}"
    title = f"{settings.rules.game.id}: win rate against {yardstick}"
    axes.set_title(title, parse_math=False)
    axes.set(xlabel="decisions trained on", ylim=(0, None))
    axes.set_ylabel("with its 95% interval; dotted: an even share")
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="best", frameon=False)
    return figure

"""The learning curve, as a table and as a plot."""

import csv
import io
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from agents import Bot
from agents.match import win_rate
from agents.network.weights import Network
from cardtable.core.files import atomic_open, atomic_write, holds
from cardtable.core.options import IntRange
from cardtable.core.rng import fold_in
from cardtable.core.text import printable
from experiments.training.settings import Training, name_of

_DEALS = 2**61  # a key of deals that no other game of the run has


class Point(NamedTuple):
    steps: int
    players: int
    win_rate: float
    margin: float  # within which its 95% interval lies
    games: int

    @classmethod
    def parse(cls, steps: Any, players: Any, win_rate: Any, margin: Any, games: Any) -> "Point":
        players = IntRange(1)("players", players)
        return cls(int(steps), players, float(win_rate), float(margin), int(games))


def measure(network: Network, opponent: Bot, games: int, seed: int) -> Point:
    """Every point of a run is measured on the same deals."""
    players, learner = opponent.rules.num_players, network.bot("learner", opponent.rules, 0)
    rate = win_rate(learner, opponent, games // players, int(fold_in(seed, _DEALS)))
    return Point(network.steps, players, round(rate.mean, 5), round(rate.margin, 5), rate.games)


def write_curve(settings: Training, curve: Sequence[Point]) -> None:
    """Files that already show this curve are left alone. The table comes last, to tell."""
    table, plot, text = settings.out / "curve.csv", settings.out / "curve.png", io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([Point._fields, *curve])
    if plot.exists() and holds(table, text.getvalue()):
        return
    # A bot's name may have letters that the font lacks.
    with atomic_open(plot) as file, warnings.catch_warnings(action="ignore", category=UserWarning):
        _plot(settings, curve).savefig(file, format="png", dpi=120)
    atomic_write(table, text.getvalue())


def _plot(settings: Training, curve: Sequence[Point]) -> Figure:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    has_winners = settings.rules.replace(reward="win").is_zero_sum
    for players in sorted({point.players for point in curve}):
        points = [point for point in curve if point.players == players]
        steps, rates = [point.steps for point in points], [point.win_rate for point in points]
        (line,) = axes.plot(steps, rates, marker=".", label=f"{players} players")
        low, high = (
            np.clip([p.win_rate + side * p.margin for p in points], 0, 1) for side in (-1, 1)
        )
        axes.fill_between(steps, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
        if has_winners:
            axes.axhline(1 / players, color=line.get_color(), linestyle=":", linewidth=1)
    opponent = printable(name_of(settings.eval_opponent))
    opponent = opponent if len(opponent) <= 40 else f"…{opponent[-39:]}"
    title = f"{settings.rules.game.id}: win rate against {opponent}"
    axes.set_title(title, parse_math=False)
    axes.set(xlabel="decisions trained on", ylim=(0, None))
    axes.set_ylabel("with its 95% interval" + "; dotted: an even share" * has_winners)
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="best", frameon=False)
    return figure

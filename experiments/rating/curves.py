"""The learning curves of `train` folders, pooled over seeds."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from agents.network.weights import metadata_of
from cardtable.compiler import Array
from cardtable.core.text import printable
from experiments.tournament.statistics.bootstrap import student_margin

WEIGHTS = "weights.safetensors"


class Curve(NamedTuple):
    steps: Array
    win_rates: Array


# By what was measured, since only curves against the same bot compare; and then by group.
Curves: TypeAlias = dict[str, dict[str, list[Curve]]]


def read_curves(runs: Iterable[tuple[str, Path]], players: int) -> Curves:
    """From groups' names and their folders. A run that has no curve for `players` gives its own."""
    curves: Curves = defaultdict(lambda: defaultdict(list))
    for group, folder in runs:
        if not len(points := _read_points(folder / "curve.csv")):
            continue
        settings = json.loads(metadata_of(folder / "checkpoint.safetensors").get("run", "{}"))
        against = f" against {printable(settings['yardstick'])}" if settings else ""
        for size in {players} & set(points[:, 0]) or set(points[:, 0]):
            curve = Curve(*points[points[:, 0] == size, 1:].T)
            curves[f"Win rate{against}, {size:.0f} players"][group].append(curve)
    return curves


def band(seeds: list[Curve]) -> tuple[Curve, Curve, Curve]:
    """The mean and the ends of its 95% interval, as far as every seed went. One seed has none."""
    steps = np.unique(np.concatenate([seed.steps for seed in seeds]))
    steps = steps[steps <= min(seed.steps[-1] for seed in seeds)]
    rates, count = np.array([np.interp(steps, *seed) for seed in seeds]), len(seeds)
    mean = rates.mean(axis=0)
    margin = student_margin(count - 1) * rates.std(axis=0, ddof=1) / count**0.5 if count > 1 else 0
    return Curve(steps, mean), Curve(steps, mean - margin), Curve(steps, mean + margin)


def _read_points(path: Path) -> Array:
    """Rows of players, steps and win rate, in order."""
    if not path.exists():
        return np.empty((0, 3))
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [row for row in csv.DictReader(file) if any(row.values())]
        points = [(int(row["players"]), int(row["steps"]), float(row["win_rate"])) for row in rows]
        if not all(0 <= steps < 10**15 and 0 <= rate <= 1 for _, steps, rate in points):
            raise ValueError("a number is out of range")
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise ValueError(
            f"{path} is not as `train` wrote it ({type(error).__name__}: {error!s:.100}): "
            "delete it, and that command writes it again"
        ) from None
    return np.array(sorted(points))

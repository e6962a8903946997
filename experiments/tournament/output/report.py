"""`report.html`: one page with no script and no link to any other file."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from cardtable.core.files import atomic_write
from experiments.tournament.folder import FORMAT_VERSION, versions
from experiments.tournament.output import summary
from experiments.tournament.statistics.bootstrap import RESAMPLES, Estimate
from experiments.tournament.statistics.results import Results

_MOST_TICKS = 7
_FAR = 250  # Elo between neighbours: about four wins to one
_LEAST_SHARE = 0.4  # of the axis, for most of the bots


@dataclass(frozen=True)
class Axis:
    ticks: range

    @classmethod
    def spanning(cls, low: float, high: float) -> "Axis":
        steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
        step = next(step for step in steps if (high - low) / step <= _MOST_TICKS - 1)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls(range(first * step, last * step + 1, step))

    @classmethod
    def of(cls, ratings: Sequence[Estimate]) -> "Axis":
        """For ratings in falling order. A few that would squeeze the rest are left off."""
        gaps = [
            at for at in range(1, len(ratings)) if ratings[at - 1].value - ratings[at].value > _FAR
        ]
        parts = (ratings[first:stop] for first in (0, *gaps) for stop in (*gaps, len(ratings)))
        most = [part for part in parts if len(part) > len(ratings) / 2]
        squeezed = [part for part in most if _width(part) < _LEAST_SHARE * _width(ratings)]
        if squeezed:
            return cls.of(max(squeezed, key=len))
        return cls.spanning(min(map(min, ratings)), max(map(max, ratings)))

    def side(self, value: float) -> str:
        """Where a value lies if it is off the axis, and otherwise nothing."""
        return "left" if value < self.ticks[0] else "right" if value > self.ticks[-1] else ""

    def share(self, value: float) -> float:
        """How far along it lies. A value that is off the axis is at its end."""
        return min(max((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 0), 1)

    def at(self, value: float) -> str:
        return f"{self.share(value):.2%}"


def _width(ratings: Sequence[Estimate]) -> float:
    return max(map(max, ratings)) - min(map(min, ratings))


def render_page(template: Path, **values: Any) -> str:
    """The template may extend `page.html`."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        summary=summary, resamples=RESAMPLES, format_version=FORMAT_VERSION, versions=versions
    )
    return templates.get_template(template.name).render(values)


def write_report(path: Path, results: Results) -> None:
    page = render_page(
        Path(__file__).with_name("report.html"),
        results=results,
        plan=results.plan,
        rows=[(standing.bot, standing.rating, ()) for standing in results.standings],
        axis=Axis.of([standing.rating for standing in results.standings]),
    )
    atomic_write(path, page)

"""`report.html`: one page with no script and no link to any other file."""

import math
from dataclasses import dataclass
from pathlib import Path

import jinja2

from cardtable.core.files import atomic_write
from experiments.tournament.output import phrases
from experiments.tournament.statistics.bootstrap import RESAMPLES
from experiments.tournament.statistics.results import Results
from experiments.tournament.storage.folder import FORMAT_VERSION, versions

_MOST_TICKS = 7


@dataclass(frozen=True)
class Axis:
    ticks: range

    @classmethod
    def spanning(cls, low: float, high: float) -> "Axis":
        steps = (digit * 10**power for power in range(10) for digit in (1, 2, 5))
        step = next(step for step in steps if (high - low) / step <= _MOST_TICKS - 1)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls(range(first * step, last * step + 1, step))

    def at(self, value: float) -> str:
        """As a CSS length."""
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


def write_report(path: Path, results: Results) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    ends = [end for standing in results.standings for end in standing.rating]
    page = templates.get_template("report.html").render(
        results=results,
        plan=results.plan,
        phrases=phrases,
        axis=Axis.spanning(min(ends), max(ends)),
        resamples=RESAMPLES,
        format_version=FORMAT_VERSION,
        versions=versions(),
    )
    atomic_write(path, page)

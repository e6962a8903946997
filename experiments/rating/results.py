"""Ratings against the baselines: of single bots, and of methods from their seeds."""

import html
import itertools
import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cardtable.compiler import Array
from cardtable.core.text import printable, short_repr
from experiments.rating.baselines import Baselines
from experiments.tournament.output import summary
from experiments.tournament.output.summary import NOTHING, Cells, elo, percent, span
from experiments.tournament.statistics.bootstrap import (
    NORMAL_MARGIN,
    Bootstrap,
    Estimate,
    student_margin,
)
from experiments.tournament.statistics.luce import ratings_against
from experiments.tournament.statistics.results import Samples, Standing, Tally

_VERSION = re.compile(r"-v\d+")
_LEAST_SHARE = 1e-6  # adjusted wins may add up to less than none, which no rating fits


class Entry(NamedTuple):
    """What the user gave: one bot, or the seeds of a method."""

    name: str | None  # None for a bot that goes by its own
    bots: Sequence[Any]
    is_group: bool


@dataclass(frozen=True)
class Rated:
    name: str
    rating: Estimate  # a group's is the mean of its runs; with one run, it has no interval
    is_group: bool
    standings: tuple[Standing, ...] = field(repr=False)  # of each run; a baseline has none
    samples: Array = field(repr=False, compare=False)  # of the ratings: samples by runs

    @property
    def runs(self) -> list[Estimate]:
        return [standing.rating for standing in self.standings]

    @property
    def games(self) -> int:
        return sum(standing.games for standing in self.standings)

    @property
    def win_rate(self) -> float:
        return statistics.fmean(standing.win_rate.value for standing in self.standings)


class Comparison(NamedTuple):
    lead: Estimate
    probability_of_improvement: float  # that a run of the first is rated above one of the second


class Ratings(Mapping[str, Rated]):
    """By name, in the order given. A bot is also found as it was given, and so is a baseline."""

    def __init__(
        self, entries: Sequence[Entry], tally: Tally, baselines: Baselines, folder: Path
    ) -> None:
        self.plan, self.folder, self.baselines = tally.plan, folder, baselines
        self.first_forfeits, samples = tally.first_forfeits, Samples(tally)
        self._bootstrap = samples.bootstrap
        fixed = baselines.sample(samples.bootstrap.count)
        ratings = sample_ratings(tally, samples, fixed)
        self._fixed = [
            Rated(name, rating, False, (), fixed[:, [at]])
            for at, (name, rating) in enumerate(baselines.estimates.items())
        ]
        self._aliases = {
            name: bot for bot in self._fixed for name in (bot.name, _VERSION.sub("", bot.name))
        }
        self._rated: dict[str, Rated] = {}
        numbers = itertools.count()
        for name, bots, is_group in entries:
            own = list(itertools.islice(numbers, len(bots)))
            standings = tuple(samples.standing(bot, ratings[:, bot]) for bot in own)
            rating = estimate_sum(samples.bootstrap, (ratings[:, own], is_group))
            rated = Rated(name or standings[0].bot, rating, is_group, standings, ratings[:, own])
            if self._rated.setdefault(rated.name, rated) is not rated:
                raise ValueError(f"{rated.name!r} names a bot already: give another name")
            if name is None and (given := self.plan.entrants[own[0]].given):
                self._aliases[given] = rated

    def __getitem__(self, name: str) -> Rated:
        if rated := self._rated.get(name) or self._aliases.get(str(name)):
            return rated
        raise KeyError(f"{short_repr(name)} is none of {', '.join(self)}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._rated)

    def __len__(self) -> int:
        return len(self._rated)

    def compare(self, first: str, second: str) -> Comparison:
        one, other = self[first], self[second]
        terms = (one.samples, one.is_group), (-other.samples, other.is_group)
        leads = (one.samples[0, :, None] - other.samples[0]).round(2)
        return Comparison(
            estimate_sum(self._bootstrap, *terms), float(np.mean(np.sign(leads) + 1) / 2)
        )

    @property
    def standings(self) -> list[Standing]:
        """Of every single bot, as `games.csv` names it."""
        return [standing for rated in self.values() for standing in rated.standings]

    def ranked(self) -> list[Rated]:
        """With the baselines, the highest first."""
        return sorted([*self.values(), *self._fixed], key=lambda rated: -rated.rating.value)

    def table(self) -> Cells:
        def row(rated: Rated) -> list[str]:
            runs = rated.standings
            return [
                rated.name if runs else f"{rated.name} (baseline)",
                str(len(runs)) if rated.is_group else NOTHING,
                elo(rated.rating.value),
                span(rated.rating, elo) if rated.rating.width else NOTHING,
                percent(rated.win_rate) if runs else NOTHING,
                f"{rated.games:,}" if runs else NOTHING,
            ]

        header = ["bot", "seeds", "rating", "rating, 95%", "win rate", "games"]
        return summary.without_empty_columns([header, *map(row, self.ranked())])

    def verdicts(self) -> list[str]:
        said = [f"Ratings are Elo, with {self.baselines.zero} at 0."]
        groups = [rated for rated in self.ranked() if rated.is_group]
        for one, other in itertools.pairwise(group for group in groups if len(group.runs) > 1):
            lead, improvement = self.compare(one.name, other.name)
            said.append(
                f"{one.name} leads {other.name} by {elo(lead.value)} (95%: {span(lead, elo)})"
                f"{'' if lead.low > 0 else ', which does not tell them apart'}. "
                f"Its probability of improvement is {improvement:.0%}."
            )
        said += [
            f"{group.name} has one seed, so there is no interval for the method. "
            f"That of its one bot is {span(group.runs[0], elo)}."
            for group in groups
            if len(group.runs) == 1
        ]
        return said + summary.forfeits(self.standings)

    def __repr__(self) -> str:
        lines = [
            summary.forfeit_in_full(self.plan, one, self.folder) for one in self.first_forfeits
        ]
        lines += [summary.title(self.plan.rules), "", summary.plain_table(self.table())]
        return "\n".join([*lines, *self._footer()])

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in row)}</tr>"
            for tag, row in zip(["th", *["td"] * len(self.ranked())], self.table(), strict=True)
        )
        caption, footer = html.escape(summary.title(self.plan.rules)), self._footer()
        return (  # the classes keep a notebook from reading a name as mathematics
            f'<div class="tex2jax_ignore mathjax_ignore"><table><caption>{caption}</caption>'
            f"{rows}</table><p>{'<br>'.join(map(html.escape, footer))}</p></div>"
        )

    def _footer(self) -> list[str]:
        return [*self.verdicts(), f"The report and the tables are in {printable(str(self.folder))}"]


def sample_ratings(tally: Tally, samples: Samples, fixed: Array) -> Array:
    """Samples by bots, from a gauntlet against baselines whose sampled ratings are `fixed`."""
    seatings, bots = tally.plan.seatings, len(tally.plan.entrants) - fixed.shape[1]
    points = tally.draws + (tally.wins if tally.adjusted_wins is None else tally.adjusted_wins)
    shares = np.transpose([samples.rates(points, seatings == bot)[1][:, 0] for bot in range(bots)])
    opponents = seatings[seatings[:, 0] == 0, 1:] - bots  # every bot meets these, from every seat
    return ratings_against(fixed[:, opponents], shares.clip(_LEAST_SHARE, 1 - _LEAST_SHARE))


def estimate_sum(bootstrap: Bootstrap, *terms: tuple[Array, bool]) -> Estimate:
    """The sum of the terms' means. Each is samples by runs, and says if those are a method's seeds.

    The spread between seeds already holds the luck that each had by itself. It lacks what they
    share, in the deals and the baselines, so that is added; Student's t then allows for few seeds.
    """
    of_deals = bootstrap.estimate(np.sum([runs.mean(axis=1) for runs, _ in terms], axis=0))
    value, groups = of_deals.value, [runs for runs, is_group in terms if is_group]
    if not groups:
        return of_deals
    seeds = np.array([runs.shape[1] for runs in groups])
    if seeds.min() == 1:
        return Estimate(value)
    between = [runs[0].var(ddof=1) for runs in groups] / seeds
    own_luck = [(runs - runs.mean(axis=0)).var(axis=1, ddof=1).mean() for runs in groups] / seeds
    variance = between.sum() + max((of_deals.width / 2 / NORMAL_MARGIN) ** 2 - own_luck.sum(), 0)
    if not between.any():
        return of_deals
    # Welch squares `variance`, which trusts three seeds too far when they agree by chance.
    freedom = variance * between.sum() / np.sum(between**2 / (seeds - 1))
    margin = float(student_margin(freedom) * np.sqrt(variance))
    return Estimate(value, min(value - margin, of_deals.low), max(value + margin, of_deals.high))

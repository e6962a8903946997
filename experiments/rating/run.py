"""`rate`, from what it is given to the files that it writes."""

import dataclasses
import math
import numbers
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from agents import BUILT_IN, Policy
from agents.policy import as_policy
from cardtable.core.files import PathLike
from cardtable.core.game import Rules
from cardtable.core.text import printable, short_repr
from experiments.rating.baselines import Baselines, baselines_for, gauntlet_size
from experiments.rating.curves import WEIGHTS, read_curves
from experiments.rating.output import write_files
from experiments.rating.results import Entry, Ratings
from experiments.tournament.folder import GAMES
from experiments.tournament.output.csv_files import write_games
from experiments.tournament.plan import Kind, Plan
from experiments.tournament.run import play
from experiments.tournament.settings import Settings
from experiments.tournament.statistics.bootstrap import NORMAL_MARGIN, Estimate
from experiments.tournament.statistics.luce import ELO
from experiments.tournament.statistics.results import Tally

DEFAULT_GAMES = 6000  # of each bot
TEXT_GAMES = 180  # in place of those, where each move is a call of a language model
MOST_GAMES = 1_000_000  # that `precision` gives a bot
_LEAST_DEALS = 10  # from which an interval's width says how many more are needed


def rate(
    rules: Rules,
    bots: Any,
    *,
    deals: int | None = None,
    precision: float | None = None,
    out: PathLike | None = None,
    progress: bool = True,
    **settings: Any,
) -> Ratings:
    """Rates a bot, a list of bots, or `{name: [seed, ...]}` groups, against the baselines.

    A bot is what a tournament takes, a MaskablePPO model, or a folder of `train`. With `precision`,
    it plays on until each bot's interval is within that many points either way. Other `settings`
    are a tournament's, such as `workers`, `cluster`, `seed` and `adjust_luck`.
    """
    given = list(_entries(bots))
    entries = [entry._replace(bots=list(_players(entry))) for entry in given]
    players = [bot for entry in entries for bot in entry.bots]
    names = [entry.name for entry in entries if entry.name]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{short_repr(twice[0])} names two bots or groups: give each its own")
    if not players:
        raise ValueError("give at least one bot to rate")
    # Made before the baselines are known, since it checks what was given.
    gauntlet = Settings(
        rules, players, 1 if deals is None else deals, out, against=["random"], **settings
    )
    folders = [(name or "", Path(bot)) for name, seeds, _ in given for bot in seeds if _is_run(bot)]
    curves = read_curves(folders, rules.num_players)
    baselines = baselines_for(rules, progress, workers=gauntlet.workers, cluster=gauntlet.cluster)
    _check_precision(precision, baselines)

    gauntlet = dataclasses.replace(gauntlet, against=baselines.bots)
    with play(gauntlet, progress, or_more=deals is None or precision is not None) as run:
        if deals is None:  # only now that the bots are loaded is it known what they are
            run.grow(_first_deals(run.plan, precision))
        while True:
            ratings = Ratings(entries, Tally(run.plan, run.journal.chunks()), baselines, run.folder)
            if precision is None or (wanted := _deals_for(precision, ratings)) is None:
                break
            run.grow(wanted)
        for bot in ratings.standings:
            if precision is not None and _margin(bot.rating) > precision:
                run.tell(f"{bot.bot} would need over {MOST_GAMES:,} games for that precision.")
        write_games(run.folder / GAMES, run.plan, run.journal.chunks())
        write_files(ratings, curves)
    return ratings


def _entries(bots: Any) -> Iterator[Entry]:
    for given in bots if isinstance(bots, list | tuple) else [bots]:
        if not isinstance(given, Mapping):
            yield Entry(printable(str(given)) if _is_run(given) else None, [given], is_group=False)
            continue
        for name, seeds in given.items():
            is_group = isinstance(seeds, list | tuple)
            if not str(name).strip() or (is_group and not seeds):
                raise ValueError(f"a group needs a name and a bot, not {short_repr({name: seeds})}")
            yield Entry(printable(str(name)), seeds if is_group else [seeds], is_group)


def _players(entry: Entry) -> Iterator[Any]:
    """As a tournament takes them. A nameless policy is named after its group, and its place."""
    for place, bot in enumerate(entry.bots):
        if isinstance(bot, list | tuple | set | Mapping | Iterator):
            raise ValueError(f"{short_repr(bot)} is no bot: give groups as {{name: [bot, ...]}}")
        bot = Path(bot, WEIGHTS) if _is_run(bot) else as_policy(bot)
        if isinstance(bot, Policy) and entry.name and not bot.name:
            name = f"{entry.name}/{place}" if entry.is_group else entry.name
            bot = dataclasses.replace(bot, name=name)
        yield bot


def _is_run(bot: Any) -> bool:
    """Whether it is a folder, though not one that merely has a built-in bot's name."""
    return isinstance(bot, str | os.PathLike) and os.path.isdir(bot) and bot not in BUILT_IN


def _check_precision(precision: Any, baselines: Baselines) -> None:
    of_their_mean = NORMAL_MARGIN * math.sqrt(np.mean(baselines.covariance))
    least = max(1, math.ceil(1.5 * of_their_mean))  # a bot's rating leans on those nearest to it
    if precision is not None and not (
        isinstance(precision, numbers.Real) and float(precision) >= least
    ):
        raise ValueError(
            f"precision must be at least {least} points, since the scale itself is no surer, "
            f"not {short_repr(precision)}"
        )


def _first_deals(plan: Plan, precision: float | None) -> int:
    """For a precision, half of those that a bot of middling strength needs."""
    seats = plan.rules.num_players
    if precision is None:
        games: float = TEXT_GAMES if plan.has(Kind.TEXT) else DEFAULT_GAMES
    else:
        games = (NORMAL_MARGIN * ELO / precision) ** 2 * seats**2 / (seats - 1) / 2
    return max(math.ceil(games / gauntlet_size(plan.against, seats)), _LEAST_DEALS)


def _deals_for(precision: float, ratings: Ratings) -> int | None:
    """None if no more are wanted. A bot that next to never wins or loses would need them all."""
    standings = ratings.standings
    factors = [(_margin(standing.rating) / precision) ** 2 for standing in standings]
    factor = max((one for one in factors if one * standings[0].games < MOST_GAMES), default=0)
    return math.ceil(max(factor, 1.05) * ratings.plan.deals) if factor > 1 else None


def _margin(rating: Estimate) -> float:
    return max(rating.high - rating.value, rating.value - rating.low)

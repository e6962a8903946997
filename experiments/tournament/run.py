"""A tournament from start to finish."""

import sys
from collections.abc import Iterator
from pathlib import Path

from cardtable.core.text import short_repr
from experiments.terminal import progress_bar
from experiments.tournament.chunk import Chunk
from experiments.tournament.folder import (
    GAMES,
    PAIRS,
    RATINGS,
    REPORT,
    check_folder,
    claim_folder,
)
from experiments.tournament.hosting.entry import enter_all
from experiments.tournament.journal import Journal
from experiments.tournament.lineups import choose_lineups
from experiments.tournament.output import csv_files, summary
from experiments.tournament.output.report import write_report
from experiments.tournament.plan import Plan
from experiments.tournament.playing.dispatch import open_pool, play_deals
from experiments.tournament.playing.pools import WorkerPool
from experiments.tournament.resume import as_stored, default_folders, doubtful_deals, find_change
from experiments.tournament.settings import Settings
from experiments.tournament.statistics.results import Results, Tally, summarize

_MANY_SEATINGS = 1000  # whose rating takes long enough to be announced


def tournament(settings: Settings, progress: bool = True) -> Results:
    """Plays the games that the folder does not hold yet, rates the bots and writes the files."""
    plan = make_plan(settings)
    if settings.out is None:
        plan, folders = default_folders(plan)
    else:
        plan, folders = as_stored(plan, Path(settings.out)), iter([Path(settings.out)])
    anchor = _find_anchor(settings, plan)
    for folder in folders:
        check_folder(folder, plan)
        with open_pool(settings, plan) as pool, claim_folder(folder, plan) as journal:
            doubtful = doubtful_deals(plan, journal)
            change = None if settings.same_bots else _check(plan, journal, doubtful, pool, progress)
            if change is None:
                _measure_luck(plan, journal, pool, progress)
                _play(plan, journal, pool, progress)
                return _conclude(plan, journal, folder, anchor, progress)
        if settings.out is None:
            _tell(f"In {folder}, {change}, so this run gets another folder.", progress)
    raise ValueError(
        f"{folder} holds a different run (a bot has changed: {change}); choose another folder, "
        "or give --same-bots if that bot never plays the same twice"
    )


def make_plan(settings: Settings) -> Plan:
    return Plan(
        settings.rules,
        enter_all(settings.bots, settings.rules),
        choose_lineups(len(settings.bots), settings.rules.num_players),
        int(settings.deals),
        int(settings.seed),
        float(settings.move_seconds),
        adjust_luck=bool(settings.adjust_luck),
    )


def _find_anchor(settings: Settings, plan: Plan) -> str | None:
    """A bot may be named as it was given, or as the results name it."""
    if settings.anchor is None or settings.anchor in plan.names:
        return settings.anchor
    for given, name in zip(settings.bots, plan.names, strict=True):
        if given is settings.anchor or str(given) == str(settings.anchor):
            return name
    raise ValueError(
        f"anchor must be one of {', '.join(plan.names)}, not {short_repr(settings.anchor)}"
    )


def _check(
    plan: Plan, journal: Journal, doubtful: list[range], pool: WorkerPool, visible: bool
) -> str | None:
    if not doubtful:
        return None
    games = sum(map(len, doubtful)) * len(plan.seatings)
    _tell(f"Playing {games:,} stored games again, to see that the bots are the same.", visible)
    with progress_bar(visible) as bar:
        task = bar.add_task(f"{games:,} stored games", total=games)
        for chunk in play_deals(plan, doubtful, pool):
            if change := find_change(plan, journal, chunk):
                return change
            bar.advance(task, len(chunk.moves))
    return None


def _measure_luck(plan: Plan, journal: Journal, pool: WorkerPool, visible: bool) -> None:
    """Of the stored games that lack it."""
    stored = journal.chunks() if plan.adjust_luck else ()
    if not (lacking := [chunk.deals for chunk in stored if chunk.luck_by != plan.luck_by]):
        return
    games = sum(map(len, lacking)) * len(plan.seatings)
    with progress_bar(visible) as bar:
        task = bar.add_task(f"the luck of {games:,} stored games", total=games)
        for chunk in play_deals(plan, lacking, pool, lambda deals: next(journal.chunks(deals))):
            journal.add(chunk)
            bar.advance(task, len(chunk.moves))


def _play(plan: Plan, journal: Journal, pool: WorkerPool, visible: bool) -> None:
    missing = journal.missing()
    played = plan.games - sum(map(len, missing)) * len(plan.seatings)
    if played:
        _tell(f"The folder already holds {played:,} of the {plan.games:,} games.", visible)
    warned_of: set[int] = set()
    with progress_bar(visible) as bar:
        task = bar.add_task(f"{plan.games:,} games", total=plan.games, completed=played)
        try:
            for chunk in play_deals(plan, missing, pool):
                journal.add(chunk)
                bar.advance(task, len(chunk.moves))
                for forfeit in chunk.first_forfeits:
                    if forfeit.bot not in warned_of:
                        warned_of.add(forfeit.bot)
                        _tell(
                            f"{summary.incident(plan, forfeit)}; the tournament goes on.", visible
                        )
        except KeyboardInterrupt:
            _tell("The games so far are saved, and the same command goes on from them.", visible)
            raise


def _conclude(
    plan: Plan, journal: Journal, folder: Path, anchor: str | None, visible: bool
) -> Results:
    if len(plan.seatings) >= _MANY_SEATINGS:
        _tell(f"Rating {len(plan.entrants)} bots.", visible)
    with progress_bar(visible) as bar:
        tally, rating = Tally(plan), bar.add_task("ratings", total=1)
        for chunk in journal.chunks():
            tally.add(chunk)
        results = summarize(tally, folder, anchor, lambda share: bar.advance(rating, share))
        writing = bar.add_task(GAMES, total=plan.deals)

        def chunks() -> Iterator[Chunk]:
            for chunk in journal.chunks():
                yield chunk
                bar.advance(writing, len(chunk.deals))

        csv_files.write_games(folder / GAMES, plan, chunks())
        bar.update(rating, completed=1)
    csv_files.write_ratings(folder / RATINGS, results)
    csv_files.write_pairs(folder / PAIRS, results)
    write_report(folder / REPORT, results)
    return results


def _tell(news: str, visible: bool) -> None:
    if visible:
        print(news, file=sys.stderr)

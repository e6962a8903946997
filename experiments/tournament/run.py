"""A tournament from start to finish."""

import sys
from pathlib import Path

from experiments.terminal import progress_bar
from experiments.tournament.output import csv_files, phrases
from experiments.tournament.output.report import write_report
from experiments.tournament.playing.dispatch import open_pool, play_deals
from experiments.tournament.playing.entry import enter_all
from experiments.tournament.playing.pools import WorkerPool
from experiments.tournament.scheduling.lineups import choose_lineups
from experiments.tournament.scheduling.plan import Plan
from experiments.tournament.settings import Settings
from experiments.tournament.statistics.results import Results, rate
from experiments.tournament.statistics.tally import Tally
from experiments.tournament.storage.folder import (
    GAMES,
    PAIRS,
    RATINGS,
    REPORT,
    check_folder,
    claim_folder,
)
from experiments.tournament.storage.journal import Journal


def tournament(settings: Settings, progress: bool = True) -> Results:
    """Plays the games that the folder does not hold yet, rates the bots and writes the files."""
    plan = make_plan(settings)
    anchor = _find_anchor(settings, plan)
    folder = Path(settings.out or f"runs/{plan.rules.game.short_id}-{plan.id}")
    check_folder(folder, plan)
    with open_pool(settings, plan) as pool, claim_folder(folder, plan) as journal:
        _play(plan, journal, pool, progress)
        tally = Tally(plan)
        for chunk in journal.chunks():
            tally.add(chunk)
        results = rate(tally, folder, anchor)
        csv_files.write_games(folder / GAMES, plan, journal.chunks())
        csv_files.write_ratings(folder / RATINGS, results)
        csv_files.write_pairs(folder / PAIRS, results)
        write_report(folder / REPORT, results)
    return results


def make_plan(settings: Settings) -> Plan:
    return Plan(
        settings.rules,
        enter_all(settings.bots, settings.rules),
        choose_lineups(len(settings.bots), settings.rules.num_players),
        int(settings.deals),
        int(settings.seed),
        float(settings.move_seconds),
    )


def _find_anchor(settings: Settings, plan: Plan) -> str | None:
    """A bot may be named as it was given, or as the results name it."""
    if settings.anchor is None or settings.anchor in plan.names:
        return settings.anchor
    for given, name in zip(settings.bots, plan.names, strict=True):
        if str(given) == settings.anchor:
            return name
    raise ValueError(f"anchor must be one of {', '.join(plan.names)}, not {settings.anchor!r}")


def _play(plan: Plan, journal: Journal, pool: WorkerPool, shown: bool) -> None:
    def tell(news: str) -> None:
        if shown:
            print(news, file=sys.stderr)

    missing = journal.missing(plan.deals)
    played = plan.games - sum(map(len, missing)) * len(plan.seatings)
    if played:
        tell(f"The folder already holds {played:,} of the {plan.games:,} games.")
    warned_of: set[int] = set()
    with progress_bar(shown) as bar:
        task = bar.add_task(f"{plan.games:,} games", total=plan.games, completed=played)
        try:
            for chunk in play_deals(plan, missing, pool):
                journal.add(chunk)
                bar.advance(task, len(chunk.moves))
                for forfeit in chunk.first_forfeits:
                    if forfeit.bot not in warned_of:
                        warned_of.add(forfeit.bot)
                        tell(f"{phrases.incident(plan, forfeit)}; the tournament goes on.")
        except KeyboardInterrupt:
            tell("The games so far are saved, and the same command goes on from them.")
            raise

"""A tournament from start to finish."""

import contextlib
import dataclasses
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

from agents.text_bot import ServiceError
from cardtable.core.files import remove_partials
from cardtable.core.text import short_repr
from experiments.terminal import progress_bar
from experiments.tournament import folder as files
from experiments.tournament import resume
from experiments.tournament.chunk import Chunk
from experiments.tournament.entry import Entry, label
from experiments.tournament.journal import InUseError, Journal, open_journal
from experiments.tournament.lineups import choose_lineups, gauntlet_lineups
from experiments.tournament.output import csv_files, summary
from experiments.tournament.output.report import write_report
from experiments.tournament.plan import Kind, Plan
from experiments.tournament.referee import Referee, Task
from experiments.tournament.replay import write_transcripts
from experiments.tournament.resume import DifferentRunError
from experiments.tournament.settings import Settings
from experiments.tournament.statistics.results import Results, Tally, summarize
from experiments.tournament.workers import Workers


def tournament(settings: Settings, progress: bool = True) -> Results:
    """Plays the games that the folder does not hold yet, rates the bots and writes the files."""
    with play(settings, progress) as run, progress_bar(progress) as bar:
        plan, folder = run.plan, run.folder
        rating, writing = bar.add_task("ratings", total=1), bar.add_task("files", total=plan.deals)

        def chunks() -> Iterator[Chunk]:
            for chunk in run.journal.chunks():
                yield chunk
                bar.advance(writing, len(chunk.deals))

        tally, anchor = Tally(plan, run.journal.chunks()), _find_anchor(settings, plan)
        results = summarize(tally, folder, anchor, lambda share: bar.advance(rating, share))
        csv_files.write_games(folder / files.GAMES, plan, chunks())
        csv_files.write_ratings(folder / files.RATINGS, results)
        csv_files.write_pairs(folder / files.PAIRS, results)
        write_report(folder / files.REPORT, results)
    return results


class Run:
    """A folder that this process has claimed, with its bots loaded."""

    def __init__(self, folder: Path, journal: Journal, workers: Workers, progress: bool) -> None:
        self.folder, self.journal = folder, journal
        self._workers, self._progress = workers, progress
        self._have_forfeited: set[str] = set()

    @property
    def plan(self) -> Plan:
        return self.journal.plan

    def grow(self, deals: int) -> None:
        """Plays what is missing of so many deals."""
        self.journal.plan = dataclasses.replace(self.plan, deals=max(deals, self.plan.deals))
        self.journal.commit()
        files.write_plan(self.folder, self.plan)
        tables, journal = self.plan.tables, self.journal
        missing = [Task(table, gap) for table in tables for gap in journal.missing(table)]
        try:
            self._measure_luck()
            with progress_bar(self._progress) as bar:
                games, left = self.plan.games, sum(len(task.deals) for task in missing)
                shown = bar.add_task(f"{games:,} games", total=games, completed=games - left)
                for task, chunk in self._workers.do(missing):
                    journal.add(task.table, chunk)
                    bar.advance(shown, len(chunk.deals))
                    self._tell_forfeits(task.table, chunk)
        except (KeyboardInterrupt, ServiceError):
            self.tell("The games so far are saved, and the same command goes on from them.")
            raise
        finally:
            journal.commit()
            if self.plan.has(Kind.TEXT):
                write_transcripts(self.folder / files.TRANSCRIPTS, journal)

    def tell(self, news: str) -> None:
        if self._progress:
            print(news, file=sys.stderr)

    def _measure_luck(self) -> None:
        """Of the stored games that lack it."""
        journal, tables = self.journal, self.plan.tables if self.plan.adjust_luck else []
        with progress_bar(self._progress and bool(tables)) as bar:
            for table in bar.track(tables, description="the luck of stored games"):
                stored = (journal.read(table, deals) for deals in journal.played(table))
                lacking = [Task(table, c.deals, c) for c in stored if c.luck_by != table.luck_by]
                for _, chunk in self._workers.do(lacking):
                    journal.add(table, chunk)

    def _tell_forfeits(self, table: Plan, chunk: Chunk) -> None:
        for forfeit in chunk.first_forfeits:
            if (name := table.names[forfeit.bot]) not in self._have_forfeited:
                self._have_forfeited.add(name)
                game, bot = self.plan.game_at(table, forfeit.game), self.plan.names.index(name)
                incident = summary.incident(self.plan, forfeit._replace(game=game, bot=bot))
                self.tell(f"{incident}; the tournament goes on.")


@contextlib.contextmanager
def play(settings: Settings, progress: bool = True, or_more: bool = False) -> Iterator[Run]:
    """A run whose games have all been played. With `or_more`, it may hold more deals than asked."""
    with contextlib.closing(Workers(settings)) as workers:
        entry, passed_over = Entry(workers.referee), list[str]()
        for folder in _folders(settings, entry, or_more):
            with contextlib.ExitStack() as claimed:
                try:
                    stored, journal = _claim(folder, settings, entry, or_more, claimed)
                    if stored:
                        resume.check_games(folder, stored, journal, settings, workers, progress)
                except (DifferentRunError, InUseError) as refusal:
                    # Two jobs may be rating different bots of the same name.
                    is_busy = isinstance(refusal, InUseError)
                    if settings.out or (is_busy and not make_plan(settings, entry).has(Kind.USER)):
                        raise
                    passed_over = passed_over or [f"This run has another folder, since {refusal}."]
                    continue
                remove_partials(folder)
                run = Run(folder, journal, workers, progress)
                for line in resume.what_counts(stored, journal) if stored else passed_over:
                    run.tell(line)
                run.grow(run.plan.deals)
                yield run
                return


def make_plan(settings: Settings, entry: Entry | None = None, stored: Plan | None = None) -> Plan:
    """Bare names and seeds are as the `stored` run has them."""
    with contextlib.closing(Referee(settings.rules)) as referee:
        entrants = (entry or Entry(referee)).enter_all(resume.recalled(settings, stored))
    given = {bot.name: bot.given for bot in stored.entrants} if stored else {}
    bots, against, seats = len(settings.bots), len(settings.against), settings.rules.num_players
    plan = Plan(
        settings.rules,
        tuple(
            dataclasses.replace(entrant, given=given.get(entrant.name, label(bot)))
            for entrant, bot in zip(entrants, settings.everyone, strict=True)
        ),
        gauntlet_lineups(bots, against, seats) if against else choose_lineups(bots, seats),
        int(settings.deals),
        int(settings.seed),
        float(settings.move_seconds),
        against,
        bool(settings.adjust_luck),
        stored.seeded_together if stored else (),
    )
    _find_anchor(settings, plan)
    return plan


def _folders(settings: Settings, entry: Entry, or_more: bool) -> Iterator[Path]:
    """To be tried in turn. By default: those of the same command, and then a new one."""
    if settings.out is not None:
        yield Path(settings.out)
        return
    game = settings.rules.game
    for stem in game.id, game.name:
        yield from resume.default_folders(settings, stem, or_more)
    first = resume.RUNS / f"{game.id}-{make_plan(settings, entry).id}"
    for folder in itertools.chain([first], (Path(f"{first}-{n}") for n in itertools.count(2))):
        if not (folder / files.SETTINGS).exists():
            yield folder


def _claim(
    folder: Path, settings: Settings, entry: Entry, or_more: bool, claimed: contextlib.ExitStack
) -> tuple[Plan | None, Journal]:
    """Locks a folder. Returns the plan that it holds, if any, and its journal with the new one."""
    files.check_folder(folder)
    if stored := files.stored_plan(folder):
        resume.check_settings(folder, stored, settings)
    plan = make_plan(settings, entry, stored)
    if stored and or_more:
        plan = dataclasses.replace(plan, deals=max(plan.deals, stored.deals))
    folder.mkdir(parents=True, exist_ok=True)
    journal = claimed.enter_context(open_journal(folder / files.JOURNAL, plan, to_write=True))
    now = files.stored_plan(folder)
    if (now and now.id) != (stored and stored.id):
        raise InUseError(f"{folder} has just been used by another tournament")
    return stored, journal


def _find_anchor(settings: Settings, plan: Plan) -> str | None:
    """A bot may be named as it was given, or as the results name it."""
    if settings.anchor is None or settings.anchor in plan.names:
        return settings.anchor
    for given, name in zip(settings.everyone, plan.names, strict=True):
        if given is settings.anchor or str(given) == str(settings.anchor):
            return name
    raise ValueError(
        f"anchor must be one of {', '.join(plan.names)}, not {short_repr(settings.anchor)}"
    )

"""Going on with a stored run, or growing it, but never with the games of another bot."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from cardtable.core.text import printable
from experiments.identity import ENOUGH_GAMES, Played, first_change, recall
from experiments.terminal import progress_bar
from experiments.tournament.chunk import Chunk
from experiments.tournament.entry import label
from experiments.tournament.folder import GAMES, SETTINGS, read_plan, stored_plan
from experiments.tournament.journal import Journal
from experiments.tournament.plan import Entrant, Kind, Plan
from experiments.tournament.players import ACCIDENTS
from experiments.tournament.referee import Task
from experiments.tournament.settings import Settings
from experiments.tournament.workers import Workers

RUNS = Path("runs")
_SAME_BOTS = "choose another folder, or go on with --same-bots if it is the same bot"


class DifferentRunError(ValueError):
    def __init__(self, folder: Path, change: str, remedy: str = "choose another folder") -> None:
        super().__init__(f"{folder} holds a different run ({change}); {remedy}")


def recalled(settings: Settings, stored: Plan | None) -> list[Any]:
    """Its bots, with each bare name as the version that it stood for in the stored run."""
    bots = settings.everyone
    built_in = [bot for bot in stored.entrants if bot.kind is Kind.BUILT_IN] if stored else []
    # The first runs do not say how a bot was given.
    meant = {bot.given: bot.spec for bot in built_in if bot.given}
    unsaid = [bot.spec for bot in built_in if not bot.given and bot.spec not in bots]

    def version(name: str) -> str:
        return meant.get(name) or next((was for was in unsaid if recall(name, was) == was), name)

    return [version(bot) if isinstance(bot, str) else bot for bot in bots]


def default_folders(settings: Settings, stem: str, any_deals: bool = False) -> list[Path]:
    """The folders `runs/<stem>-<id>` in which this very command has been run, the latest first."""
    found = []
    for folder in RUNS.glob(f"{stem}-*"):
        with contextlib.suppress(ValueError, OSError):  # some other run's trouble
            if re.match(r"-[0-9a-f]{12}(-|$)", folder.name.removeprefix(stem)):
                stored = read_plan(folder)
                if (
                    not _fixed_difference(stored, settings)
                    and (any_deals or stored.deals == settings.deals)
                    and stored.against == len(settings.against)
                    and [bot.spec for bot in stored.entrants]
                    == list(map(label, recalled(settings, stored)))
                ):
                    found.append(folder)
    return sorted(found, key=lambda folder: -(folder / SETTINGS).stat().st_mtime)


def holds_run(settings: Settings) -> bool:
    """Whether a command that names its game with no version would come to a run of this one."""
    if settings.out is None:
        return bool(default_folders(settings, settings.rules.game.name))
    stored = stored_plan(Path(settings.out))
    return stored is not None and stored.rules.game is settings.rules.game


def check_settings(folder: Path, stored: Plan, settings: Settings) -> None:
    """Refuses a run that differs in what cannot grow."""
    if change := _fixed_difference(stored, settings):
        raise DifferentRunError(folder, change)


def check_games(
    folder: Path,
    stored: Plan,
    journal: Journal,
    settings: Settings,
    workers: Workers,
    progress: bool,
) -> None:
    """Refuses the journal's plan unless it only adds to the stored run, with the same bots."""
    plan = journal.plan
    if settings.out is None and plan.has(Kind.TEXT) and (folder / GAMES).exists():
        remedy = "to use its games again, name it with --out"
        raise DifferentRunError(folder, "it is finished, and its model may have changed", remedy)
    kept = [name for name in plan.names if name in stored.names]
    if len(kept) < len(stored.names) or (kept != stored.names and not plan.against):
        names = _short(", ".join(stored.names))
        remedy = "name them all, in that order, or choose another folder"
        raise DifferentRunError(folder, f"its bots are {names}", remedy)
    ends = (deals.stop for table in stored.tables for deals in journal.played(table))
    if max(ends, default=0) > plan.deals:
        remedy = "ask for at least as many, or choose another folder"
        raise DifferentRunError(folder, f"it has {stored.deals} deals, not {plan.deals}", remedy)
    for then in stored.entrants:
        now = plan.entrants[plan.names.index(then.name)]
        is_same, changed = now.is_known_as(then.sha256), f"the bot {_short(now.name)} has changed"
        if now.kind is not then.kind or (now.kind not in (Kind.USER, Kind.TEXT) and not is_same):
            raise DifferentRunError(folder, changed)
        if settings.same_bots:
            continue
        if now.kind is Kind.TEXT and not is_same:
            raise DifferentRunError(folder, f"{changed}: its source is another", _SAME_BOTS)
        with progress_bar(progress and now.kind is Kind.USER) as bar:
            bar.live.transient = True
            bar.add_task("replaying stored games", total=None)
            game = now.kind is Kind.USER and _first_change(journal, now, workers, not is_same)
        if game:
            remedy = f"{_SAME_BOTS} and never plays alike twice"
            raise DifferentRunError(folder, f"{changed}: it plays {game} otherwise", remedy)


def what_counts(stored: Plan, journal: Journal) -> Iterator[str]:
    """In words, for a folder that has passed the checks."""
    plan = journal.plan

    def games(tables: Iterable[Plan]) -> int:
        return sum(len(deals) for table in tables for deals in journal.played(table))

    if kept := games(plan.tables):
        yield f"The folder already holds {kept:,} of the {plan.games:,} games."
    keys = {table.key for table in plan.tables}
    if dropped := games(table for table in stored.tables if table.key not in keys):
        yield (
            f"These bots have another choice of seatings, so {dropped:,} stored games "
            "no longer count. They stay in the journal."
        )


def _first_change(journal: Journal, bot: Entrant, workers: Workers, all_games: bool) -> str | None:
    """Has a bot play some of its stored games again, or all of them if its source is another."""
    compared: list[tuple[Plan, int]] = []

    def then_and_now() -> Iterator[tuple[Played, Played]]:
        samples = _samples(journal, bot, all_games)
        while some := list(itertools.islice(samples, 64)):  # they are held in memory
            for task, again in workers.do(some):
                assert task.stored
                for deal in task.deals:
                    compared.append((task.table, deal))
                    yield _played(task.stored, deal), _played(again, deal)

    if (index := first_change(then_and_now())) is None:
        return None
    return f"game {journal.plan.game_at(*compared[index])}"


def _samples(journal: Journal, bot: Entrant, all_games: bool) -> Iterator[Task]:
    """From each of its tables in turn. A policy gets whole chunks, and so the batches it had."""
    tables = [table for table in journal.plan.tables if bot in table.entrants]
    chunks = [[(table, deals) for deals in journal.played(table)] for table in tables]
    share, games = -(-ENOUGH_GAMES // max(1, sum(map(bool, chunks)))), 0
    for table, deals in filter(None, itertools.chain(*itertools.zip_longest(*chunks))):
        if games >= ENOUGH_GAMES and not all_games:
            return
        some = deals if all_games or not table.one_by_one else deals[:share]
        games += len(some)
        yield Task(table, some, journal.read(table, deals), table.entrants.index(bot))


def _played(chunk: Chunk, deal: int) -> Played:
    cause = chunk.cause[deal - chunk.deals.start]
    return Played(chunk.actions[deal], bool(cause), cause in ACCIDENTS)


def _fixed_difference(stored: Plan, settings: Settings) -> str | None:
    def fixed(run: Plan | Settings) -> dict[str, Any]:
        about = {"seed": run.seed, "move_seconds": run.move_seconds}
        return {"game": run.rules.game.id, **run.rules.options(), **about}

    now = fixed(settings)
    for name, was in fixed(stored).items():
        if was != now[name]:
            return f"its {name} is {_short(was)}, not {_short(now[name])}"
    return None


def _short(value: object, most: int = 120) -> str:
    text = printable(str(value))
    return text if len(text) <= most else f"{text[: most - 3]}..."

"""Records and transcripts of stored games. No code of a user's bot is run: its moves were kept."""

import bisect
import contextlib
import dataclasses
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cardtable.core.files import PathLike, atomic_open
from cardtable.core.options import IntRange
from cardtable.core.text import short_repr
from cardtable.records import MAX_NAME, GameRecord
from experiments.identity import recall
from experiments.tournament.chunk import Chunk
from experiments.tournament.entry import enter_compiled
from experiments.tournament.folder import JOURNAL, SETTINGS, read_plan
from experiments.tournament.journal import Journal, open_journal
from experiments.tournament.plan import Entrant, Kind
from experiments.tournament.referee import Referee


def game_record(folder: PathLike, game: int) -> GameRecord:
    """The game with this number in `games.csv`. A forfeited one ends just before the fault."""
    with _open(Path(folder)) as stored:
        game = IntRange(0, stored.plan.games - 1)("game", game)
        if record := stored.record(game):
            return record
    raise ValueError(f"game {game} of {folder} has not been played yet")


def games_of(
    folder: PathLike, bot: str | None = None, most: int | None = None
) -> Iterator[tuple[int, int, GameRecord]]:
    """The number, the deal and the record of each game so far, or of each with this bot.

    They are spread out: one game of each deal, each in the next seating, before a second of any.
    """
    with _open(Path(folder)) as stored:
        plan, tables = stored.plan, list(enumerate(stored.plan.tables))
        if bot is not None:
            meant = [name for name in plan.names if recall(bot, name) == name]
            if bot not in meant and len(meant) != 1:
                raise ValueError(
                    f"bot must be one of {', '.join(plan.names)}, not {short_repr(bot)}"
                )
            name = bot if bot in meant else meant[0]
            tables = [(number, table) for number, table in tables if name in table.names]
        deals = range(max((played[-1].stop for played in stored.played if played), default=0))
        games = (
            (deal * len(plan.tables) + tables[(deal + turn) % len(tables)][0], deal)
            for turn in range(len(tables))
            for deal in deals
        )
        found = ((game, deal, record) for game, deal in games if (record := stored.record(game)))
        yield from itertools.islice(found, most)


def write_transcripts(path: Path, journal: Journal) -> None:
    """A line of JSON for each question that a language model was asked, in the order of games."""
    tables = journal.plan.tables
    chunks = sorted(
        (deals.start, number, deals)
        for number, table in enumerate(tables)
        if table.has(Kind.TEXT)
        for deals in journal.played(table)
    )
    with atomic_open(path) as file:
        for _, number, deals in chunks:
            table = tables[number]
            for deal, answers in journal.read(table, deals).answers.items():
                for answer in answers:
                    bot = table.names[table.seatings[0, answer["seat"]]]
                    line = {"game": deal * len(tables) + number, "bot": bot, **answer}
                    file.write(f"{json.dumps(line)}\n".encode())


class _StoredGames:
    def __init__(self, folder: Path, journal: Journal) -> None:
        self.plan, self._folder, self._journal = journal.plan, folder, journal
        self.played = [journal.played(table) for table in self.plan.tables]
        self._latest: dict[int, Chunk] = {}  # by table
        self._loaded: dict[str, Entrant] = {}
        self._referee = Referee(self.plan.rules)

    def record(self, game: int) -> GameRecord | None:
        deal, number = divmod(game, len(self.plan.tables))
        table, played, rules = self.plan.tables[number], self.played[number], self.plan.rules
        at = bisect.bisect(played, deal, key=lambda deals: deals.stop)
        if at == len(played) or deal not in played[at]:
            return None
        chunk = self._latest.get(number)
        if chunk is None or deal not in chunk.deals:
            chunk = self._latest[number] = self._journal.read(table, played[at])
        if deal not in chunk.actions:
            table = dataclasses.replace(table, entrants=tuple(map(self._load, table.entrants)))
        actions = self._referee.actions(table, chunk, range(deal, deal + 1))[deal]
        answers = chunk.answers.get(deal, ())
        record = GameRecord(
            rules,
            int(table.deal_seed(deal)),
            tuple(rules.action_names[action] for action in actions),
            players=tuple(table.names[bot][-MAX_NAME:] for bot in table.seating_of(deal)),
            replies={answer["move"] + 1: tuple(answer["replies"]) for answer in answers},
        )
        if not _agrees(record, chunk, deal - chunk.deals.start):
            raise ValueError(f"game {game} of {self._folder} does not replay as it was played")
        return record

    def _load(self, entrant: Entrant) -> Entrant:
        """With its weights, so that a game which was stored without its actions is played again."""
        if entrant.name not in self._loaded:
            is_compiled = entrant.kind in (Kind.BUILT_IN, Kind.WEIGHTS)
            if not is_compiled or (entrant.kind is Kind.BUILT_IN and ":" in entrant.spec):
                raise ValueError(f"the journal lacks the actions of {entrant.name}")
            found = enter_compiled(entrant.spec, self.plan.rules)
            if found.kind is not entrant.kind or not found.is_known_as(entrant.sha256):
                raise ValueError(f"{entrant.spec} has changed or gone since the tournament")
            self._loaded[entrant.name] = dataclasses.replace(found, name=entrant.name)
        return self._loaded[entrant.name]


@contextlib.contextmanager
def _open(folder: Path) -> Iterator[_StoredGames]:
    for needed in (SETTINGS, JOURNAL):
        if not (folder / needed).is_file():
            raise ValueError(f"{folder} is not the folder of a tournament: it has no {needed}")
    with open_journal(folder / JOURNAL, read_plan(folder), to_write=False) as journal:
        yield _StoredGames(folder, journal)


def _agrees(record: GameRecord, chunk: Chunk, row: int) -> bool:
    try:
        outcome = record.replay().outcome
    except ValueError:
        return False
    if outcome is None:
        return bool(chunk.cause[row])
    winners = np.flatnonzero(chunk.winners[row]).tolist()
    stored = chunk.moves[row], winners, chunk.scores[row].tolist()
    return (len(record.actions), list(outcome.winners), list(outcome.scores)) == stored

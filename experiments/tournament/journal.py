"""The games that have been played, in a SQLite file that survives `kill -9` at any moment.

A row is a chunk of one table. Whatever is read is checked, so no damage reaches a rating or a
kernel.
"""

import contextlib
import io
import json
import sqlite3
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from agents.text_bot import Answer
from cardtable.core.text import printable, short_repr
from experiments.tournament.chunk import Cause, Chunk, Forfeit, earliest
from experiments.tournament.folder import read_plan
from experiments.tournament.plan import Plan
from experiments.tournament.settings import MAX_DEALS

_COLUMNS = """(
    seating TEXT NOT NULL,
    first_deal INTEGER NOT NULL,
    stop_deal INTEGER NOT NULL,
    run TEXT NOT NULL,
    arrays BLOB NOT NULL,
    PRIMARY KEY (seating, first_deal)
)"""
_BY_GAME = ("winners", "scores", "ended_by", "cause", "forfeiter", "moves")
_BY_BOT = ("decisions", "seconds", "unusable")
_MOST_UNPACKED = 2**28  # bytes of one chunk
_MOST_GAMES = 2**20  # of one chunk
_GAMES_AT_ONCE = 2**14  # of `Journal.chunks`
_COMMIT_SECONDS = 0.1  # chunks that come faster than this share a write to the disk


class InUseError(ValueError):
    pass


class Journal:
    def __init__(self, database: sqlite3.Connection, plan: Plan) -> None:
        self._database, self.plan = database, plan
        self._committed = -np.inf

    def add(self, table: Plan, chunk: Chunk) -> None:
        """A chunk that has gained its luck takes the place of the one without."""
        self._insert(table, chunk)
        if chunk.answers or time.monotonic() > self._committed + _COMMIT_SECONDS:
            self.commit()

    def commit(self) -> None:
        self._database.commit()
        self._committed = time.monotonic()

    def played(self, table: Plan) -> list[range]:
        """The deals of each of its chunks."""
        query = "SELECT first_deal, stop_deal FROM chunks WHERE seating = ? ORDER BY 1"
        ranges = [range(0)]
        for first, stop in self._database.execute(query, (table.key,)):
            ranges.append(_deals(first, stop, after=ranges[-1].stop))
        return ranges[1:]

    def missing(self, table: Plan) -> list[range]:
        """The deals that are still to be played."""
        ends = [0, *(end for deals in self.played(table) for end in (deals.start, deals.stop))]
        gaps = map(range, ends[::2], [*ends[1::2], table.deals])
        return [gap for gap in gaps if gap]

    def read(self, table: Plan, deals: range) -> Chunk:
        """One of `played`."""
        query = "SELECT arrays FROM chunks WHERE seating = ? AND first_deal = ?"
        row = self._database.execute(query, (table.key, deals.start)).fetchone()
        return _unpack(table, deals, row and row[0])  # with a damaged index there may be none

    def chunks(self) -> Iterator[Chunk]:
        """All games of the plan, by whole deals, in order."""
        plan, count = self.plan, len(self.plan.tables)
        if any(map(self.missing, plan.tables)):
            raise ValueError("the tournament is not finished: its command goes on with it")
        unread = [iter(self.played(table)) for table in plan.tables]
        latest = [Chunk.blank(table, range(0)) for table in plan.tables]
        for first in range(0, plan.deals, step := max(1, _GAMES_AT_ONCE // count)):
            whole = Chunk.blank(plan, range(first, min(first + step, plan.deals)))
            if plan.adjust_luck:
                whole.luck = np.zeros(whole.winners.shape, np.float32)
            for number, table in enumerate(plan.tables):
                _join(plan, whole, number, latest[number])
                while latest[number].deals.stop < whole.deals.stop:
                    latest[number] = self.read(table, next(unread[number]))
                    _join(plan, whole, number, latest[number])
            whole.first_forfeits = earliest(whole.first_forfeits)
            yield whole

    def _insert(self, table: Plan, chunk: Chunk) -> None:
        row = table.key, chunk.deals.start, chunk.deals.stop, self.plan.fixed_id, _pack(chunk)
        self._database.execute("INSERT OR REPLACE INTO chunks VALUES (?, ?, ?, ?, ?)", row)

    def _split_old_rows(self, old: Plan, to_write: bool) -> None:
        """A row once held every seating of its deals. A reader splits them in a TEMP table."""
        execute = self._database.execute
        rows = execute("SELECT first_deal, stop_deal, run, arrays FROM chunks").fetchall()
        if to_write:
            execute("DROP TABLE chunks")
        execute(f"CREATE {'' if to_write else 'TEMP'} TABLE chunks {_COLUMNS}")
        for first, stop, run, packed in rows:
            if run != old.id:
                raise sqlite3.DatabaseError(_OTHER_SETTINGS)
            whole = _unpack(old, _deals(first, stop), packed)
            for number, table in enumerate(old.tables):
                self._insert(table, _part(old, whole, number))


_OTHER_SETTINGS = "it holds the games of a run with other settings"


@contextlib.contextmanager
def open_journal(path: Path, plan: Plan, to_write: bool) -> Iterator[Journal]:
    """A writer locks out every other process, and changes nothing until it commits."""
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=1)) as database:
            if to_write:
                database.execute("PRAGMA locking_mode = EXCLUSIVE")
                database.execute("BEGIN EXCLUSIVE")
                database.execute(f"CREATE TABLE IF NOT EXISTS chunks {_COLUMNS}")
            journal = Journal(database, plan)
            if database.execute("SELECT * FROM chunks LIMIT 0").description[0][0] != "seating":
                journal._split_old_rows(read_plan(path.parent), to_write)
            query = "SELECT 1 FROM chunks WHERE run IS NOT ?"
            if database.execute(query, (plan.fixed_id,)).fetchone():
                raise sqlite3.DatabaseError(_OTHER_SETTINGS)
            yield journal
    except (sqlite3.Error, UnicodeDecodeError) as error:  # a message may quote damaged bytes
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise InUseError(f"{path.parent} is in use by a tournament that is running") from None
        raise ValueError(f"{path}: {printable(str(error)[:200])}") from None


def _deals(first: Any, stop: Any, after: int = 0) -> range:
    if not (type(first) is type(stop) is int and after <= first < stop <= MAX_DEALS):
        raise sqlite3.DatabaseError(
            f"the range of deals from {short_repr(first)} to {short_repr(stop)} is damaged"
        )
    return range(first, stop)


def _join(plan: Plan, whole: Chunk, number: int, part: Chunk) -> None:
    """Copies into a chunk of the plan what a chunk of one of its tables has of the same deals."""
    first, stop = max(whole.deals.start, part.deals.start), min(whole.deals.stop, part.deals.stop)
    if first >= stop:
        return
    count, bots = len(plan.tables), sorted(set(plan.seatings[number].tolist()))
    to = (np.arange(first, stop) - whole.deals.start) * count + number
    for name in (*_BY_GAME, *["luck"] * plan.adjust_luck):
        getattr(whole, name)[to] = getattr(part, name)[first - part.deals.start :][: len(to)]
    if first == part.deals.start:  # its sums go with its first deal
        for name in _BY_BOT:
            getattr(whole, name)[bots] += getattr(part, name)
        whole.first_forfeits += [
            forfeit._replace(game=forfeit.game * count + number, bot=bots[forfeit.bot])
            for forfeit in part.first_forfeits
        ]


def _part(plan: Plan, whole: Chunk, number: int) -> Chunk:
    """The reverse of `_join`. A bot's sums are shared out evenly among its tables."""
    count, bots = len(plan.tables), sorted(set(plan.seatings[number].tolist()))
    part = Chunk.blank(plan.tables[number], whole.deals)
    for name in _BY_GAME:
        setattr(part, name, getattr(whole, name)[number::count])
    if whole.luck is not None:
        part.luck, part.luck_by = whole.luck[number::count], whole.luck_by
    sits = (plan.seatings[..., None] == bots).any(axis=1)
    tables, earlier = sits.sum(axis=0), sits[:number].sum(axis=0)
    part.decisions = (whole.decisions[bots] + earlier) // tables
    part.seconds = whole.seconds[bots] / tables
    part.actions = {g // count: moves for g, moves in whole.actions.items() if g % count == number}
    part.first_forfeits = [
        forfeit._replace(game=forfeit.game // count, bot=bots.index(forfeit.bot))
        for forfeit in whole.first_forfeits
        if forfeit.game % count == number
    ]
    return part


def _pack(chunk: Chunk) -> bytes:
    arrays: Any = _arrays(chunk)
    notes = {
        "first_deal": chunk.deals.start,
        "actions": {game: played.hex() for game, played in chunk.actions.items()},
        "answers": chunk.answers,
        "first_forfeits": chunk.first_forfeits,
        "luck_by": chunk.luck_by,
    }
    file = io.BytesIO()
    np.savez_compressed(file, notes=np.frombuffer(json.dumps(notes).encode(), np.uint8), **arrays)
    return file.getvalue()


def _unpack(plan: Plan, deals: range, packed: bytes) -> Chunk:
    try:
        chunk = _parse(plan, deals, packed)
        _check_values(plan, chunk)
    except Exception as error:  # each layer, from zlib to JSON, has errors of its own
        raise sqlite3.DatabaseError(f"deal {deals.start} is damaged ({error!s:.100})") from None
    return chunk


def _parse(plan: Plan, deals: range, packed: bytes) -> Chunk:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    _expect(size <= _MOST_UNPACKED and len(deals) * len(plan.seatings) <= _MOST_GAMES, "size")
    stored, chunk = np.load(io.BytesIO(packed), allow_pickle=False), Chunk.blank(plan, deals)
    notes = json.loads(stored["notes"].tobytes())
    _expect(notes.get("first_deal", deals.start) == deals.start, "range of deals")
    if notes.get("luck_by") is not None:
        chunk.luck, chunk.luck_by = np.zeros(chunk.winners.shape, np.float32), notes["luck_by"]
    for name, blank in _arrays(chunk).items():
        array = stored.get(name, blank) if name == "unusable" else stored[name]
        _expect(len(array) == len(blank), "range of deals")
        _expect(array.shape == blank.shape and array.dtype == blank.dtype, name)
        blank[:] = array
    chunk.actions = {  # the oldest journals have lists
        int(game): bytes.fromhex(played) if isinstance(played, str) else bytes(list(played))
        for game, played in notes["actions"].items()
    }
    chunk.answers = {
        int(game): [Answer(**answer)._asdict() for answer in answers]
        for game, answers in notes.get("answers", {}).items()
    }
    chunk.first_forfeits = [
        Forfeit(game, seat, bot, Cause(cause), str(traceback))
        for game, seat, bot, cause, traceback in notes["first_forfeits"]
    ]
    return chunk


def _check_values(plan: Plan, chunk: Chunk) -> None:
    games, seats = plan.games_of(chunk.deals), plan.rules.num_players
    numbers = range(games[0], games[-1] + 1)
    _expect(
        ((chunk.ended_by >= 0) & (chunk.ended_by < len(plan.rules.game.endings))).all(), "ended_by"
    )
    _expect(np.isin(chunk.cause, [0, *Cause]).all(), "cause")
    _expect(((chunk.forfeiter >= -1) & (chunk.forfeiter < seats)).all(), "forfeiter")
    _expect(np.isfinite(chunk.seconds).all(), "seconds")
    highest = np.frombuffer(b"".join(chunk.actions.values()), np.uint8).max(initial=0)
    _expect(highest < len(plan.rules.action_names), "actions")
    if chunk.luck is not None:  # the deal and each move bring at most one win
        _expect((abs(chunk.luck) <= 1 + chunk.moves[:, None]).all(), "luck")
    for game, played in chunk.actions.items():
        _expect(game in numbers and len(played) == chunk.moves[game - numbers.start], "actions")
    for game, seat, bot, *_ in chunk.first_forfeits:
        is_whole = type(game) is type(seat) is type(bot) is int
        _expect(is_whole and game in numbers and plan.seating_of(game)[seat] == bot, "forfeit")


def _arrays(chunk: Chunk) -> dict[str, Any]:
    return {name: part for name, part in vars(chunk).items() if isinstance(part, np.ndarray)}


def _expect(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"it does not fit the run in its {what}")

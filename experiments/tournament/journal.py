"""The chunks that have been played, in a SQLite file that survives `kill -9` at any moment."""

import contextlib
import io
import json
import sqlite3
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cardtable.core.text import printable, short_repr
from experiments.tournament.chunk import Cause, Chunk, Forfeit
from experiments.tournament.plan import Plan

_LOCK_AND_CREATE = """
PRAGMA locking_mode = EXCLUSIVE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS chunks (
    first_deal INTEGER PRIMARY KEY,
    stop_deal INTEGER NOT NULL,
    run TEXT NOT NULL,
    arrays BLOB NOT NULL
);
COMMIT;
"""
_SELECT = "SELECT first_deal, stop_deal, arrays FROM chunks"
_MOST_UNPACKED = 2**28  # bytes of one chunk
_MOST_GAMES = 2**20  # of one chunk


class Journal:
    """Whatever is read is checked against the plan, so no damage reaches a rating or a kernel."""

    def __init__(self, database: sqlite3.Connection, plan: Plan) -> None:
        self._database, self._plan = database, plan

    def add(self, chunk: Chunk) -> None:
        """A chunk that has gained its luck takes the place of the one without."""
        row = chunk.deals.start, chunk.deals.stop, self._plan.id, _pack(chunk)
        self._database.execute("INSERT OR REPLACE INTO chunks VALUES (?, ?, ?, ?)", row)

    def missing(self) -> list[range]:
        """The deals that are still to be played."""
        gaps, reached = [], 0
        for first, stop in self._database.execute(
            "SELECT first_deal, stop_deal FROM chunks ORDER BY 1"
        ):
            if not (
                type(first) is type(stop) is int and reached <= first < stop <= self._plan.deals
            ):
                raise sqlite3.DatabaseError(
                    f"the range of deals from {short_repr(first)} to {short_repr(stop)} is damaged"
                )
            gaps.append(range(reached, first))
            reached = stop
        return [gap for gap in (*gaps, range(reached, self._plan.deals)) if gap]

    def chunks(self, deals: range | None = None) -> Iterator[Chunk]:
        """All of them, or those that hold any of `deals`: in their order, one at a time."""
        deals = deals or range(self._plan.deals)
        query = f"{_SELECT} WHERE first_deal < ? AND stop_deal > ? ORDER BY 1"
        for first, stop, packed in self._database.execute(query, (deals.stop, deals.start)):
            try:
                chunk = _unpack(self._plan, range(first, stop), packed)
            except Exception as error:  # each layer, from zlib to JSON, has errors of its own
                raise sqlite3.DatabaseError(f"deal {first} is damaged ({error!s:.100})") from None
            yield chunk


@contextlib.contextmanager
def open_journal(path: Path, plan: Plan, to_write: bool) -> Iterator[Journal]:
    """The journal of a plan. A writer locks out every other process."""
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database:
            if to_write:
                database.executescript(_LOCK_AND_CREATE)
            if database.execute("SELECT 1 FROM chunks WHERE run IS NOT ?", (plan.id,)).fetchone():
                raise ValueError(f"{path} holds the games of a run with other settings")
            journal = Journal(database, plan)
            journal.missing()  # which checks the ranges
            yield journal
    except (sqlite3.Error, UnicodeDecodeError) as error:  # a message may quote damaged bytes
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise ValueError(f"{path.parent} is in use by a tournament that is running") from None
        raise ValueError(f"{path}: {printable(str(error)[:200])}") from None


def _pack(chunk: Chunk) -> bytes:
    arrays: Any = _arrays(chunk)
    notes = {
        "first_deal": chunk.deals.start,
        "actions": {game: bytes(played).hex() for game, played in chunk.actions.items()},
        "first_forfeits": chunk.first_forfeits,
        "played_by": chunk.played_by,
        "luck_by": chunk.luck_by,
    }
    file = io.BytesIO()
    np.savez_compressed(file, notes=np.frombuffer(json.dumps(notes).encode(), np.uint8), **arrays)
    return file.getvalue()


def _unpack(plan: Plan, deals: range, packed: bytes) -> Chunk:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    _expect(size <= _MOST_UNPACKED and len(deals) * len(plan.seatings) <= _MOST_GAMES, "size")
    stored, chunk = np.load(io.BytesIO(packed), allow_pickle=False), Chunk.blank(plan, deals)
    notes = json.loads(stored["notes"].tobytes())
    _expect(notes.get("first_deal", deals.start) == deals.start, "range of deals")
    if notes.get("luck_by") is not None:
        chunk.luck, chunk.luck_by = np.zeros(chunk.winners.shape, np.float32), notes["luck_by"]
    for name, blank in _arrays(chunk).items():
        array = stored[name]
        _expect(len(array) == len(blank), "range of deals")
        _expect(array.shape == blank.shape and array.dtype == blank.dtype, name)
        blank[:] = array
    actions = {  # the oldest journals have lists
        int(game): bytes.fromhex(played) if isinstance(played, str) else bytes(list(played))
        for game, played in notes["actions"].items()
    }
    highest = np.frombuffer(b"".join(actions.values()), np.uint8).max(initial=0)
    _expect(highest < len(plan.rules.action_names), "actions")
    chunk.actions = {game: list(played) for game, played in actions.items()}
    chunk.first_forfeits = [
        Forfeit(game, seat, bot, Cause(cause), str(traceback))
        for game, seat, bot, cause, traceback in notes["first_forfeits"]
    ]
    chunk.played_by = notes.get("played_by", "")
    _check_values(plan, chunk)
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
    _expect(isinstance(chunk.played_by, str | None), "played_by")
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

"""The chunks that have been played, in a SQLite file that survives `kill -9` at any moment."""

import contextlib
import io
import json
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from experiments.tournament.playing.chunk import Chunk
from experiments.tournament.playing.faults import Cause, Forfeit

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


class Journal:
    def __init__(self, database: sqlite3.Connection, run: str) -> None:
        self._database, self._run = database, run

    def add(self, chunk: Chunk) -> None:
        row = chunk.deals.start, chunk.deals.stop, self._run, _pack(chunk)
        self._database.execute("INSERT INTO chunks VALUES (?, ?, ?, ?)", row)

    def missing(self, deals: int) -> list[range]:
        played = self._database.execute("SELECT first_deal, stop_deal FROM chunks ORDER BY 1")
        edges = [0, *(edge for chunk in played for edge in chunk), deals]
        return [gap for gap in map(range, edges[::2], edges[1::2]) if gap]

    def chunks(self) -> Iterator[Chunk]:
        """In the order of their deals, one at a time."""
        return (_unpack(*row) for row in self._database.execute(f"{_SELECT} ORDER BY 1"))

    def chunk_of(self, deal: int) -> Chunk | None:
        query = f"{_SELECT} WHERE ? BETWEEN first_deal AND stop_deal - 1"
        row = self._database.execute(query, (deal,)).fetchone()
        return row and _unpack(*row)


@contextlib.contextmanager
def open_journal(path: Path, run: str, to_write: bool) -> Iterator[Journal]:
    """The journal of the plan whose id is `run`. A writer locks out every other process."""
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database:
            if to_write:
                database.executescript(_LOCK_AND_CREATE)
            if database.execute("SELECT 1 FROM chunks WHERE run != ?", (run,)).fetchone():
                raise ValueError(f"{path} holds the games of a run with other settings")
            yield Journal(database, run)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise ValueError(f"{path.parent} is in use by a tournament that is running") from None
        raise ValueError(f"{path}: {error}") from None


def _pack(chunk: Chunk) -> bytes:
    arrays: Any = {name: part for name, part in vars(chunk).items() if isinstance(part, np.ndarray)}
    notes = json.dumps({"actions": chunk.actions, "first_forfeits": chunk.first_forfeits})
    file = io.BytesIO()
    np.savez_compressed(file, notes=np.frombuffer(notes.encode(), np.uint8), **arrays)
    return file.getvalue()


def _unpack(first_deal: int, stop_deal: int, packed: bytes) -> Chunk:
    try:
        arrays = dict(np.load(io.BytesIO(packed), allow_pickle=False))
        notes = json.loads(arrays.pop("notes").tobytes())
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise sqlite3.DatabaseError(f"deal {first_deal} is damaged ({error})") from None
    forfeits = (Forfeit(*fields) for fields in notes["first_forfeits"])
    return Chunk(
        range(first_deal, stop_deal),
        actions={int(game): actions for game, actions in notes["actions"].items()},
        first_forfeits=[forfeit._replace(cause=Cause(forfeit.cause)) for forfeit in forfeits],
        **arrays,
    )

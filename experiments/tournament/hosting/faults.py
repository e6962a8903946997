"""The ways in which a bot forfeits a game."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

_HALF_A_TRACEBACK = 4000  # characters kept of each end of a long one


class Cause(IntEnum):
    """The numbers are stored in journals, and the names are written to `games.csv`."""

    ERROR = 1
    ILLEGAL_ACTION = 2
    TIMEOUT = 3
    CRASH = 4

    @property
    def told(self) -> str:
        return {
            Cause.ERROR: "raised an exception",
            Cause.ILLEGAL_ACTION: "played an illegal action",
            Cause.TIMEOUT: "ran out of time",
            Cause.CRASH: "ended its process",
        }[self]


class Forfeit(NamedTuple):
    game: int
    seat: int
    bot: int
    cause: Cause
    traceback: str


def earliest(forfeits: Iterable[Forfeit]) -> list[Forfeit]:
    """Each bot's first forfeit for each cause."""
    first: dict[tuple[int, Cause], Forfeit] = {}
    for forfeit in sorted(forfeits):
        first.setdefault((forfeit.bot, forfeit.cause), forfeit)
    return list(first.values())


class ForfeitError(Exception):
    def __init__(self, cause: Cause, traceback: str) -> None:
        traceback = traceback.strip()
        if len(traceback) > 3 * _HALF_A_TRACEBACK:
            traceback = f"{traceback[:_HALF_A_TRACEBACK]}\n[...]\n{traceback[-_HALF_A_TRACEBACK:]}"
        super().__init__(cause, traceback)
        self.cause, self.traceback = cause, traceback


class LostWorkerError(ChildProcessError):
    """A process was killed from outside. That is no bot's fault, so its games are played again."""

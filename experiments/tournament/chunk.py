"""The results of a range of deals, and the ways in which a bot forfeits a game."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from cardtable.compiler import Array
from experiments.tournament.plan import Plan

_HALF_A_TRACEBACK = 4000  # characters kept of each end of a long one


class Cause(IntEnum):
    """The numbers are stored in journals, and the names are written to `games.csv`."""

    ERROR = 1
    ILLEGAL_ACTION = 2
    TIMEOUT = 3
    CRASH = 4
    NO_CHOICE = 5

    @property
    def told(self) -> str:
        return {
            Cause.ERROR: "raised an exception",
            Cause.ILLEGAL_ACTION: "played an illegal action",
            Cause.TIMEOUT: "ran out of time",
            Cause.CRASH: "ended its process",
            Cause.NO_CHOICE: "named no choice in any of its tries",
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


@dataclass
class Chunk:
    deals: range
    # A row for each game:
    winners: Array  # by seat
    scores: Array  # by seat
    ended_by: Array  # an index into the game's `endings`; 0 if it was forfeited
    cause: Array  # of its forfeit, or 0
    forfeiter: Array  # the seat at fault, or -1
    moves: Array
    # A row for each bot:
    decisions: Array
    seconds: Array
    unusable: Array  # a language model's replies that named no choice
    first_forfeits: list[Forfeit] = field(default_factory=list)
    luck: Array | None = None  # games by seats, in wins, if it has been measured
    luck_by: str | None = None  # the digest of that value function
    # By the number of the game, and only in the chunks of one table:
    actions: dict[int, bytes] = field(default_factory=dict)  # with a user's bot, or with luck
    answers: dict[int, list[dict[str, Any]]] = field(default_factory=dict)  # of language models

    @classmethod
    def blank(cls, plan: Plan, deals: range) -> "Chunk":
        games, seats = len(deals) * len(plan.seatings), plan.rules.num_players
        return cls(
            deals,
            winners=np.zeros((games, seats), bool),
            scores=np.zeros((games, seats), np.int32),
            ended_by=np.zeros(games, np.int8),
            cause=np.zeros(games, np.int8),
            forfeiter=np.full(games, -1, np.int8),
            moves=np.zeros(games, np.int32),
            decisions=np.zeros(len(plan.entrants), np.int64),
            seconds=np.zeros(len(plan.entrants)),
            unusable=np.zeros(len(plan.entrants), np.int64),
        )

    @property
    def shares(self) -> Array:
        """Games by seats: 1/w for each of w winners, and so all 0 if nobody won."""
        return self.winners / np.maximum(self.winners.sum(axis=1, keepdims=True), 1)

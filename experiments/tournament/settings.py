"""What a user asks of a tournament."""

import numbers
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agents.luck.value import luck_of
from cardtable.core.files import PathLike
from cardtable.core.game import Rules
from cardtable.core.options import FLAG, IntRange
from cardtable.core.rng import MAX_SEED
from cardtable.core.text import short_repr

MAX_BOTS = 100
MAX_DEALS = 100_000_000
MAX_WORKERS = 512
MAX_MOVE_SECONDS = 86_400


@dataclass(frozen=True)
class Settings:
    rules: Rules
    bots: Sequence[Any]  # each as `agents.load` takes it
    deals: int = 1000  # each is played by every line-up, from every seat
    out: PathLike | None = None  # by default a folder in runs/, named after the run
    seed: int = 0
    move_seconds: float = 10.0  # for one decision of a user's bot
    anchor: str | None = None  # the bot whose rating is 0; by default the mean rating is
    workers: int | None = None  # local processes; by default this one, and all cores if it is long
    cluster: str | None = None  # the address of a Dask scheduler
    same_bots: bool = False  # go on with a stored run, though its users' bots do not repeat
    adjust_luck: bool = False  # also give win rates less the luck of the cards
    against: Sequence[Any] = ()  # makes it a gauntlet: `bots` meet these, and not each other

    def __post_init__(self) -> None:
        if not isinstance(self.rules, Rules):
            raise ValueError(
                f"rules must be a game's Rules, such as kabooenv.Rules(), "
                f"not {short_repr(self.rules)}"
            )
        for name, bots in ("bots", self.bots), ("against", self.against):
            if not isinstance(bots, list | tuple):
                raise ValueError(f"{name} must be a list, not {short_repr(bots)}")
        if self.against and not self.bots:
            raise ValueError("a gauntlet needs bots to play against its opponents")
        if not 2 <= len(self.everyone) <= MAX_BOTS:
            raise ValueError(
                f"a tournament takes 2 to {MAX_BOTS} bots, not {len(self.everyone)}; "
                "a bot may be named twice"
            )
        if self.out == "" or not isinstance(self.out, str | os.PathLike | None):
            raise ValueError(f"out must be the path of a folder, not {short_repr(self.out)}")
        IntRange(1, MAX_DEALS)("deals", self.deals)
        IntRange(0, MAX_SEED)("seed", self.seed)
        IntRange(1, MAX_WORKERS, or_none=True)("workers", self.workers)
        seconds, is_number = self.move_seconds, isinstance(self.move_seconds, numbers.Real)
        if not (is_number and 0 < seconds <= MAX_MOVE_SECONDS):
            raise ValueError(
                f"move_seconds must be above 0 and at most {MAX_MOVE_SECONDS:,}, "
                f"not {short_repr(seconds)}"
            )
        FLAG("adjust_luck", self.adjust_luck)
        if self.adjust_luck:
            luck_of(self.rules)
        if self.workers is not None and self.cluster is not None:
            raise ValueError("give workers or cluster, not both: a cluster has its own workers")

    @property
    def everyone(self) -> list[Any]:
        return [*self.bots, *self.against]

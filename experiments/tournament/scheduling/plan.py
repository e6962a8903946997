"""Every game of a tournament, numbered: all that decides what `games.csv` holds."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.options import IntRange
from cardtable.core.registry import find
from cardtable.core.rng import Seed, fold_in
from experiments.tournament.scheduling.entrant import Entrant, Kind
from experiments.tournament.scheduling.lineups import Seating

# Keys far beyond any row of a batch, so that no bot was trained on a tournament's deals.
_DEALS = int.from_bytes(b"deals")
_BOTS = int.from_bytes(b"rivals")
_SPARE_BITS = np.uint64(16)  # 48 bits are 15 digits, all that a spreadsheet keeps


@dataclass(frozen=True)
class Plan:
    """Game number g is deal g // len(seatings), played in seating g % len(seatings)."""

    rules: Rules
    entrants: tuple[Entrant, ...]
    lineups: tuple[tuple[Seating, ...], ...]
    deals: int
    seed: int
    move_seconds: float

    @cached_property
    def seatings(self) -> Array:
        """Seatings by seats: the number of the entrant who sits there."""
        return np.array([seating for lineup in self.lineups for seating in lineup])

    @cached_property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def games(self) -> int:
        return self.deals * len(self.seatings)

    def games_of(self, deals: range) -> Array:
        return np.arange(deals.start * len(self.seatings), deals.stop * len(self.seatings))

    def seating_of(self, games: Any) -> Array:
        return self.seatings[games % len(self.seatings)]

    def deal_seed(self, games: Any) -> Seed:
        return fold_in(fold_in(self.seed, _DEALS), games // len(self.seatings)) >> _SPARE_BITS

    def bot_seed(self, games: Any, bot: int) -> Seed:
        """Differs from game to game, so that a bot cannot know a deal again by its own luck."""
        return fold_in(fold_in(fold_in(self.seed, _BOTS), bot), games)

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(json.dumps(self.to_fields()).encode()).hexdigest()[:12]

    def to_fields(self) -> dict[str, Any]:
        return {
            "game": self.rules.game.name,
            "game_version": self.rules.game.version,
            "options": self.rules.options(),
            "bots": [
                {"name": bot.name, "kind": bot.kind.value, "spec": bot.spec, "sha256": bot.sha256}
                for bot in self.entrants
            ],
            "deals": self.deals,
            "seed": str(self.seed),  # as a number, JavaScript would round it
            "move_seconds": self.move_seconds,
            "lineups": [[list(seating) for seating in lineup] for lineup in self.lineups],
        }

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Plan":
        """The plan of a saved run. Its entrants come without their files."""
        game = find(f"{fields['game']}-v{fields['game_version']}")
        entrants = tuple(
            Entrant(bot["name"], Kind(bot["kind"]), bot["spec"], bot["sha256"])
            for bot in fields["bots"]
        )
        lineups = tuple(tuple(map(tuple, lineup)) for lineup in fields["lineups"])
        rules = game.rules(**fields["options"])
        deals = IntRange(1)("deals", fields["deals"])
        return cls(rules, entrants, lineups, deals, int(fields["seed"]), fields["move_seconds"])

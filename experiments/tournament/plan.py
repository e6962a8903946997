"""Every game of a tournament, numbered: all that decides what `games.csv` holds."""

import dataclasses
import hashlib
import json
import uuid
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from agents.description import Heuristic, Network, Random, describe
from agents.luck.value import value_digest
from agents.policy import Policy
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.options import IntRange, OneOf
from cardtable.core.registry import find
from cardtable.core.rng import Seed, fold_in
from cardtable.core.text import short_repr
from experiments.tournament.lineups import Lineups, Seating, seating_numbers
from experiments.tournament.settings import Settings

# Keys far beyond any row of a batch, so that no bot was trained on a tournament's deals.
_DEALS = int.from_bytes(b"deals")
_BOTS = int.from_bytes(b"rivals")
_LUCK = int.from_bytes(b"chance")
_SPARE_BITS = np.uint64(16)  # 48 bits are 15 digits, all that a spreadsheet keeps
# Ids were first made of every option, which were these. Any other counts only if it is not its
# default, so that adding an option to a game changes the id of no run.
_ALWAYS_IN_ID = {
    "kaboo-v0": (
        *("num_players", "max_turns", "reward", "jokers", "pairs", "call", "call_threshold"),
        *("showdown", "protect_caller", "put_back", "tap_order", "max_slots", "rounds"),
    ),
    "kungfood-v0": (
        "num_players",
        "max_turns",
        "reward",
        "starting_ki",
        "hand_limit",
        "explicit_calls",
        "recycle_paths",
        "deck_file",
    ),
}


class Kind(StrEnum):
    BUILT_IN = "built-in"
    WEIGHTS = "weights"
    STRATEGY = "strategy"  # a table, as `solve` makes
    USER = "user"
    TEXT = "text"


def _unstored(default: Callable[[], Any] = lambda: None) -> Any:
    return field(default_factory=default, repr=False, compare=False)


@dataclass(frozen=True)
class Entrant:
    """A bot of a tournament."""

    name: str  # printable, and unique in its tournament
    kind: Kind
    spec: str  # as `agents.load` takes it, or the name of an object
    sha256: str | None = None  # of its weights or its source
    given: str | None = None  # the spec as it was typed, perhaps with no version
    former_sha256: str | None = _unstored()  # of a weights file's bytes, as the first runs had it
    files: Mapping[str, bytes] = _unstored(dict)  # its weights or source, by relative path
    folder: str | None = _unstored()  # where its source was found
    pickled: bytes | None = _unstored()  # a bot that was given as an object
    here: Any = _unstored()  # or that object itself, if it cannot leave this process
    policy: Policy | None = _unstored()  # if it is one; less its function
    token: str = _unstored(lambda: uuid.uuid4().hex)  # by which a referee keeps it

    def is_known_as(self, sha256: str | None) -> bool:
        return sha256 in (self.sha256, self.former_sha256 or self.sha256)


class Numbering(NamedTuple):
    """The numbers from which the bots of one seating get their seeds."""

    stride: int  # a game's number is deal * stride + offset
    offset: int
    bots: tuple[int, ...]


@dataclass(frozen=True)
class Plan:
    """Game number g is deal g // len(seatings), played in seating g % len(seatings)."""

    rules: Rules
    entrants: tuple[Entrant, ...]
    lineups: Lineups
    deals: int
    seed: int
    move_seconds: float
    against: int = 0  # in a gauntlet, so many of the last entrants are the opponents
    adjust_luck: bool = False
    seeded_together: tuple[str, ...] = ()  # the bots of a run from before tournaments could grow
    numbering: Numbering = Numbering(1, 0, tuple(range(8)))  # of one of `tables`

    @cached_property
    def seatings(self) -> Array:
        """Seatings by seats: the number of the entrant who sits there."""
        return np.array([seating for lineup in self.lineups for seating in lineup])

    @cached_property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @cached_property
    def tables(self) -> list["Plan"]:
        """Each seating as a plan of its own, with only its bots, in which a game is a deal.

        Games are played and stored by table. None depends on who else is in the tournament, which
        is why a tournament can grow.
        """
        return [self._table(seating) for lineup in self.lineups for seating in lineup]

    def _table(self, seating: Seating) -> "Plan":
        """Its bots get the seeds that they would in a tournament of their own."""
        bots, seats = sorted(set(seating)), len(seating)
        own = tuple(map(bots.index, seating))
        # A seating that such a tournament lacks is numbered far beyond any other.
        numbering = Numbering(1, 1 + zlib.crc32(bytes(own)) << 31, tuple(range(len(bots))))
        for names in [self.names[bot] for bot in bots], self.seeded_together:
            if all(self.names[bot] in names for bot in bots):
                place = {bot: names.index(self.names[bot]) for bot in bots}
                numbers = seating_numbers(len(names), seats)
                if (offset := numbers.get(tuple(place[bot] for bot in seating))) is not None:
                    numbering = Numbering(len(numbers), offset, tuple(place.values()))
        entrants = tuple(self.entrants[bot] for bot in bots)
        return dataclasses.replace(
            self, entrants=entrants, lineups=((own,),), against=0, numbering=numbering
        )

    @cached_property
    def key(self) -> str:
        """By which a journal knows one of `tables`."""
        stride, offset, bots = self.numbering
        return json.dumps([stride, offset, *([self.names[b], bots[b]] for b in self.lineups[0][0])])

    @property
    def games(self) -> int:
        return self.deals * len(self.seatings)

    def games_of(self, deals: range) -> Array:
        return np.arange(deals.start * len(self.seatings), deals.stop * len(self.seatings))

    def game_at(self, table: "Plan", deal: int) -> int:
        return deal * len(self.tables) + [own.key for own in self.tables].index(table.key)

    def seating_of(self, games: Any) -> Array:
        return self.seatings[games % len(self.seatings)]

    def deal_seed(self, games: Any) -> Seed:
        return fold_in(fold_in(self.seed, _DEALS), games // len(self.seatings)) >> _SPARE_BITS

    def bot_seed(self, deals: Array, bot: int) -> Seed:
        """Of one of `tables`, as is `luck_seed`."""
        stride, offset, bots = self.numbering
        return fold_in(fold_in(fold_in(self.seed, _BOTS), bots[bot]), deals * stride + offset)

    def luck_seed(self, deals: Array) -> Seed:
        stride, offset, _ = self.numbering
        return fold_in(fold_in(self.seed, _LUCK), deals * stride + offset)

    def has(self, kind: Kind) -> bool:
        return any(entrant.kind is kind for entrant in self.entrants)

    def is_quick(self, bot: int) -> bool:
        """Whether it is a compiled bot that does not search."""
        entrant = self.entrants[bot]
        if entrant.kind is not Kind.BUILT_IN:
            return entrant.kind is Kind.WEIGHTS
        version = describe(self.rules.game).bots[entrant.spec.partition("@")[0]]
        return isinstance(version, Random | Heuristic | Network)

    @property
    def can_be_replayed(self) -> bool:
        """Whether its games need not keep their actions."""
        return all(bot.kind in (Kind.BUILT_IN, Kind.WEIGHTS) for bot in self.entrants)

    @property
    def one_by_one(self) -> bool:
        """Whether a bot answers one question at a time, so that games cannot be batched."""
        return any(bot.kind in (Kind.USER, Kind.TEXT) and not bot.policy for bot in self.entrants)

    @cached_property
    def luck_by(self) -> str | None:
        """The value function by which its luck is to be measured, if it is."""
        return value_digest(self.rules) if self.adjust_luck else None

    @cached_property
    def id(self) -> str:
        """Of the whole run. It names the default folder."""
        always = _ALWAYS_IN_ID.get(self.rules.game.id, ("num_players",))
        return _short_digest(self.to_fields() | {"options": _changed_options(self.rules, always)})

    @cached_property
    def fixed_id(self) -> str:
        """Of what stays as a run grows."""
        options = _changed_options(self.rules, ["num_players"])
        return _short_digest([self.rules.game.id, options, self.seed, self.move_seconds])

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
        name, version = _field(fields, "game", str), _field(fields, "game_version", int)
        rules = find(f"{name}-v{version}").rules(**_field(fields, "options", dict))
        bots, seed = _field(fields, "bots", list), _field(fields, "seed", str)
        checked = Settings(
            rules,
            bots,
            fields["deals"],
            seed=int(seed) if seed.isdecimal() and len(seed) < 30 else fields["seed"],
            move_seconds=fields["move_seconds"],
        )
        entrants = tuple(map(_entrant, bots))
        names = [entrant.name for entrant in entrants]
        together = _field({"seeded_together": names} | fields, "seeded_together", list)
        if len(together) > len(names) or any(name not in names for name in together):
            raise ValueError(f"seeded_together must name its bots, not {short_repr(together)}")
        return cls(
            rules,
            entrants,
            _lineups(_field(fields, "lineups", list), len(bots), rules.num_players),
            checked.deals,
            checked.seed,
            float(checked.move_seconds),
            IntRange(0, len(bots) - 1)("against", fields.get("against", 0)),
            seeded_together=tuple(together),
        )


def default_options(rules: Rules) -> dict[str, Any]:
    """At a table of this size, on which a default may depend."""
    return type(rules)(num_players=rules.num_players).options()


def _field(fields: dict[str, Any], name: str, kind: type) -> Any:
    if type(fields[name]) is not kind:
        wanted = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}[kind]
        raise ValueError(f"{name} must be {wanted}, not {short_repr(fields[name])}")
    return fields[name]


def _changed_options(rules: Rules, always: Sequence[str]) -> dict[str, Any]:
    defaults = default_options(rules)
    return {n: value for n, value in rules.options().items() if n in always or value != defaults[n]}


def _short_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def _entrant(bot: Any) -> Entrant:
    if not isinstance(bot, dict):
        raise ValueError(f"each of bots must be an object, not {short_repr(bot)}")
    return Entrant(
        _field(bot, "name", str),
        Kind(OneOf(*(kind.value for kind in Kind))("kind", bot["kind"])),
        _field(bot, "spec", str),
        bot["sha256"] and _field(bot, "sha256", str),
        given=bot.get("given") and _field(bot, "given", str),
    )


def _lineups(lineups: list[Any], bots: int, seats: int) -> Lineups:
    def is_seating(seating: Any) -> bool:
        return (
            isinstance(seating, list)
            and len(seating) == seats
            and all(type(bot) is int and 0 <= bot < bots for bot in seating)
        )

    for lineup in lineups or [[]]:
        if not (isinstance(lineup, list) and lineup and all(map(is_seating, lineup))):
            raise ValueError(
                f"each of lineups must be a list of seatings, each of {seats} numbers below "
                f"{bots}, not {short_repr(lineup)}"
            )
    return tuple(tuple(map(tuple, lineup)) for lineup in lineups)

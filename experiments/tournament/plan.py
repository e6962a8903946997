"""Every game of a tournament, numbered: all that decides what `games.csv` holds."""

import hashlib
import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from agents.description import Heuristic, Network, Random, describe
from agents.luck.value import value_digest
from agents.policy import Policy
from cardtable.compiler import Array
from cardtable.core.files import atomic_write
from cardtable.core.game import Rules
from cardtable.core.options import OneOf
from cardtable.core.registry import find
from cardtable.core.rng import Seed, fold_in
from cardtable.core.text import short_repr
from experiments.tournament.lineups import Seating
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
    USER = "user"


@dataclass(frozen=True)
class Entrant:
    name: str  # printable, and unique in its tournament
    kind: Kind
    spec: str  # as `agents.load` takes it
    sha256: str | None = None  # of its weights or its source
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # those, by relative path
    folder: str | None = None  # where its source was found
    pickled: bytes | None = field(default=None, repr=False)  # a bot that was given as an object
    # The rest is no part of the id of a run.
    given: str | None = field(default=None, compare=False)  # the name, perhaps with no version
    former_sha256: str | None = field(default=None, compare=False)  # as the first release took it
    # Of a user's bot:
    policy: Policy | None = field(default=None, compare=False)  # if it is one; less its function
    fingerprint: str = field(default="", compare=False)  # of all that it holds once it is loaded
    data: str | None = field(default=None, compare=False)  # a digest of what it read as it loaded
    opaque: bool = field(default=False, compare=False)  # the fingerprint could not see all of it
    plain: bool = field(default=True, compare=False)  # it is named by a module, and loads no data

    def is_known_as(self, sha256: str | None) -> bool:
        return sha256 in (self.sha256, self.former_sha256 or self.sha256)

    def unpack(self, folder: Path) -> list[Path]:
        for name, content in self.files.items():
            atomic_write(folder / name, content)
        return [folder / name for name in self.files]


def digest(files: Mapping[str, bytes]) -> str:
    """The SHA-256 of the files end to end, in the order of their names."""
    return hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()


@dataclass(frozen=True)
class Plan:
    """Game number g is deal g // len(seatings), played in seating g % len(seatings)."""

    rules: Rules
    entrants: tuple[Entrant, ...]
    lineups: tuple[tuple[Seating, ...], ...]
    deals: int
    seed: int
    move_seconds: float
    # Tells a worker this tournament from another of the same id, whose bots may differ.
    token: str = field(default_factory=lambda: uuid.uuid4().hex, compare=False, repr=False)
    adjust_luck: bool = field(default=False, compare=False)  # it changes no game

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

    def luck_seed(self, games: Any) -> Seed:
        return fold_in(fold_in(self.seed, _LUCK), games)

    def is_quick(self, bot: int) -> bool:
        """Whether it is a compiled bot that does not search."""
        entrant = self.entrants[bot]
        if entrant.kind is not Kind.BUILT_IN:
            return entrant.kind is Kind.WEIGHTS
        version = describe(self.rules.game).bots[entrant.spec.partition("@")[0]]
        return isinstance(version, Random | Heuristic | Network)

    @cached_property
    def luck_by(self) -> str | None:
        """The value function by which its luck is to be measured, if it is."""
        return value_digest(self.rules) if self.adjust_luck else None

    @cached_property
    def id(self) -> str:
        fields, defaults = self.to_fields(), default_options(self.rules)
        always = _ALWAYS_IN_ID.get(self.rules.game.id, ("num_players",))
        fields["options"] = {
            name: value
            for name, value in fields["options"].items()
            if name in always or value != defaults[name]
        }
        return hashlib.sha256(json.dumps(fields).encode()).hexdigest()[:12]

    @cached_property
    def fingerprint(self) -> str:
        """Of what the id leaves out: the values that the users' bots hold."""
        held = [(entrant.fingerprint, entrant.data) for entrant in self.entrants]
        return hashlib.sha256(json.dumps(held).encode()).hexdigest()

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
        lineups = _lineups(_field(fields, "lineups", list), len(bots), rules.num_players)
        entrants = tuple(map(_entrant, bots))
        return cls(
            rules, entrants, lineups, checked.deals, checked.seed, float(checked.move_seconds)
        )


def default_options(rules: Rules) -> dict[str, Any]:
    """At a table of this size, on which a default may depend."""
    return type(rules)(num_players=rules.num_players).options()


def _field(fields: dict[str, Any], name: str, kind: type) -> Any:
    if type(fields[name]) is not kind:
        wanted = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}[kind]
        raise ValueError(f"{name} must be {wanted}, not {short_repr(fields[name])}")
    return fields[name]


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


def _lineups(lineups: list[Any], bots: int, seats: int) -> tuple[tuple[Seating, ...], ...]:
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

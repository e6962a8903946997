"""A game, and its rules: the frozen options from which all sizes and compiled settings follow."""

import dataclasses
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from cardtable.compiler import Array, Record
from cardtable.core.encoding import Encoding
from cardtable.core.engine import Engine
from cardtable.core.kernels import Kernels
from cardtable.core.options import IntRange, OneOf, option
from cardtable.core.players import MAX_PLAYERS, MIN_PLAYERS
from cardtable.core.state import MAX_ACTIONS, MAX_OBSERVATION
from cardtable.core.text import short_repr
from cardtable.layout import Layout
from cardtable.pickling import reduced

TURNS_PER_PLAYER = 50
MAX_MOVES = 128  # in a game that lists its deals


@dataclass(frozen=True, init=False)
class Rules(ABC):
    """The options that every game has, and all that follows from a game's options."""

    game: ClassVar["GameSpec"]
    size_options: ClassVar[tuple[str, ...]] = ("num_players",)  # those that shrink the game's tree

    num_players: int = option(4, IntRange(MIN_PLAYERS, MAX_PLAYERS), "seats at the table")
    max_turns: int | None = option(
        None,
        IntRange(1, 10_000, or_none=True),
        f"the turn limit, for all players together; None is {TURNS_PER_PLAYER} for each player",
    )
    reward: str = option("win", OneOf("win", "score"), "what the rewards measure")

    def __init__(self, /, **options: Any) -> None:
        fields = {field.name: field for field in dataclasses.fields(self)}
        for name in options:
            if name not in fields:
                raise ValueError(
                    f"{self.game.title} has no option {short_repr(name)}; "
                    f"it has {', '.join(fields)}"
                )
        for name, field in fields.items():
            value = field.metadata["admits"](name, options.get(name, field.default))
            object.__setattr__(self, name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __reduce__(self) -> tuple[Any, ...]:
        return reduced("rules", {"game": self.game.id, "options": self.options()}, type(self))

    @classmethod
    def from_data(cls, game: str, options: dict[str, Any]) -> Any:
        return cls(**options)

    def __setstate__(self, _: Any) -> None:
        raise ValueError(
            "this pickle is of an earlier release of cardtable: "
            "rewrite it with python -m cardtable.upgrade OLD NEW"
        )

    def __deepcopy__(self, memo: Any) -> "Rules":
        return self

    def options(self) -> dict[str, Any]:
        """All options as JSON values, from which `Rules(**options)` makes these rules again."""
        return self.__getstate__()

    def replace(self, /, **changes: Any) -> Any:
        """These rules with some options changed."""
        return type(self)(**{**self.__getstate__(), **changes})

    def primer(self, memory: str = "perfect") -> str:
        """The rules in a minute, as these options make them, and for play with that `memory`."""
        memories = dict.fromkeys(["perfect", *(kept for _, kept in self.game.encodings)])
        forgets = {"remembers": False} if OneOf(*memories)("memory", memory) == "none" else {}
        return "\n\n".join(self.game.rendering.primer(self, **forgets))

    @property
    def turn_limit(self) -> int:
        return self.max_turns or TURNS_PER_PLAYER * self.num_players

    @property
    def is_zero_sum(self) -> bool:
        """Whether the rewards are sure to add up to 0. Those for a win do if somebody must win."""
        return self.reward == "score"

    def deals(self) -> Iterator[tuple[Sequence[str], float]]:
        """Each order of the deck, with its chance. One may stand for all that play alike.

        The exact methods need it. Under options that leave other chance in the game, it raises a
        `ValueError` that names them.
        """
        raise ValueError(
            f"{self.game.id} does not list its deals, as exact methods need; smallkaboo-v0 does"
        )

    @property
    def max_moves(self) -> int:
        """A bound on the length of a game that lists its deals. It sizes OpenSpiel's tensor."""
        return MAX_MOVES

    @functools.cached_property
    def action_names(self) -> tuple[str, ...]:
        return ("pass", *self._other_actions())

    @functools.cached_property
    def layout(self) -> Layout:
        return self._layout()

    @functools.cached_property
    def setup(self) -> Array:
        """These options for compiled code: an array of one record."""
        self._check_limits()
        setups = np.zeros(1, self.game.engine.SETUP)
        setup = setups[0]
        setup.players = self.num_players
        setup.actions = len(self.action_names)
        setup.observation_size = self.layout.size
        setup.max_turns = self.turn_limit
        setup.score_reward = self.reward == "score"
        self.layout.store_offsets(setup.at)
        self._fill(setup)
        setups.flags.writeable = False
        return setups

    def _check_limits(self) -> None:
        """Compiled code has buffers of these sizes, and checks no bounds."""
        for what, size, limit in (
            ("actions", len(self.action_names), MAX_ACTIONS),
            ("entries in its observation", self.layout.size, MAX_OBSERVATION),
            ("players", self.num_players, MAX_PLAYERS),
            ("turns", self.turn_limit, np.iinfo(np.int16).max),
        ):
            if size > limit:
                raise ValueError(f"{self.game.id} has {size:,} {what}, and the limit is {limit:,}")

    @property
    @abstractmethod
    def cards(self) -> Sequence[str]:
        """The whole deck, a code or id for each card, as `reset` takes it."""

    @abstractmethod
    def card_number(self, card: str) -> int:
        """What compiled code calls one of `cards`."""

    @abstractmethod
    def _other_actions(self) -> Sequence[str]:
        """The names of the actions after `pass`."""

    @abstractmethod
    def _layout(self) -> Layout:
        """The sections of the observation."""

    @abstractmethod
    def _fill(self, setup: Record) -> None:
        """Writes the fields that this game adds to `Setup`."""


class Outcome(NamedTuple):
    winners: tuple[int, ...]
    scores: tuple[int, ...]
    ended_by: str


@dataclass(frozen=True, eq=False)
class GameSpec:
    """What one version of a game supplies. `cardtable.envs.game.Game` adds its environments."""

    name: str
    title: str
    version: int
    rules: type[Rules]
    env: Any  # its subclass of `CardEnv`
    engine: Engine
    endings: tuple[str, ...]  # by `ended_by`, so the first is empty
    view: Callable[[Record, Any, int, bool], Any]  # of (state, rules, seat, reveal)
    rendering: Any  # its words and art
    encodings: Mapping[tuple[str, str], Encoding] = dataclasses.field(default_factory=dict)

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    @functools.cached_property
    def kernels(self) -> Kernels:
        return Kernels(self.engine)

    def outcome(self, state: Record, players: int) -> Outcome | None:
        if not state["ended_by"]:
            return None
        winners = tuple(seat for seat in range(players) if state["winners"] >> seat & 1)
        scores = tuple(state["scores"][:players].tolist())
        return Outcome(winners, scores, self.endings[state["ended_by"]])

"""A game's options: frozen, checked, and turned into the record that compiled code reads."""

import dataclasses
import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from cardtable.jit import Array, Record
from cardtable.layout import Layout
from cardtable.seats import MAX_PLAYERS, MIN_PLAYERS

if TYPE_CHECKING:
    from cardtable.game import Game

TURNS_PER_PLAYER = 50


@dataclass(frozen=True)
class Whole:
    """Admits a whole number in a range."""

    low: int
    high: int | None = None
    or_none: bool = False

    def __str__(self) -> str:
        span = (
            f"of {self.low:,} or more"
            if self.high is None
            else f"from {self.low:,} to {self.high:,}"
        )
        return f"a whole number {span}" + (", or None" if self.or_none else "")

    def __call__(self, name: str, value: Any) -> Any:
        if value is None and self.or_none:
            return None
        whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
        if whole and value >= self.low and (self.high is None or value <= self.high):
            return int(value)
        raise ValueError(f"{name} must be {self}, not {value!r}")


class OneOf:
    """Admits one of a few words, or True and False."""

    def __init__(self, *choices: str | bool | None) -> None:
        self.choices = choices

    def __str__(self) -> str:
        *first, last = map(repr, self.choices)
        return f"{', '.join(first)} or {last}"

    def __call__(self, name: str, value: Any) -> Any:
        plain = value.item() if isinstance(value, np.generic) else value
        if any(type(plain) is type(choice) and plain == choice for choice in self.choices):
            return plain
        raise ValueError(f"{name} must be {self}, not {value!r}")


FLAG = OneOf(False, True)


def option(default: Any, admits: Any, meaning: str) -> Any:
    """A field of a game's `Rules`. `admits(name, value)` returns the clean value, or raises."""
    return dataclasses.field(default=default, metadata={"admits": admits, "meaning": meaning})


@dataclass(frozen=True, init=False)
class Rules(ABC):
    """The options that every game has, and all that follows from a game's options."""

    game: ClassVar["Game"]

    num_players: int = option(4, Whole(MIN_PLAYERS, MAX_PLAYERS), "seats at the table")
    max_turns: int | None = option(
        None,
        Whole(1, 10_000, or_none=True),
        f"the turn limit, for all players together; None is {TURNS_PER_PLAYER} for each player",
    )
    reward: str = option("win", OneOf("win", "score"), "what the rewards measure")

    def __init__(self, /, **options: Any) -> None:
        fields = {field.name: field for field in dataclasses.fields(self)}
        for name in options:
            if name not in fields:
                raise ValueError(
                    f"{self.game.title} has no option {name!r}; it has {', '.join(fields)}"
                )
        for name, field in fields.items():
            value = field.metadata["admits"](name, options.get(name, field.default))
            object.__setattr__(self, name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __deepcopy__(self, memo: Any) -> "Rules":
        return self

    def options(self) -> dict[str, Any]:
        """All options as JSON values, from which `Rules(**options)` makes these rules again."""
        return self.__getstate__()

    def replace(self, /, **changes: Any) -> Any:
        """These rules with some options changed."""
        return type(self)(**{**self.__getstate__(), **changes})

    @property
    def turn_limit(self) -> int:
        return self.max_turns or TURNS_PER_PLAYER * self.num_players

    @functools.cached_property
    def action_names(self) -> tuple[str, ...]:
        return ("pass", *self._other_actions())

    @functools.cached_property
    def layout(self) -> Layout:
        return self._layout()

    @functools.cached_property
    def setup(self) -> Array:
        """These options for compiled code: an array of one record."""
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

    @property
    @abstractmethod
    def cards(self) -> Sequence[str]:
        """The whole deck, a code or id for each card, as `reset` takes it."""

    @abstractmethod
    def card_number(self, card: str) -> int:
        """What compiled code calls one of `cards`."""

    @abstractmethod
    def _other_actions(self) -> Sequence[str]: ...

    @abstractmethod
    def _layout(self) -> Layout: ...

    @abstractmethod
    def _fill(self, setup: Record) -> None: ...

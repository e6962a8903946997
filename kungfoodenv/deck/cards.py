"""F1: a deck, as a list of kinds of card."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

MAX_CARDS = 250
MAX_KINDS = 100
MAX_NUMBER = 100
HAND_SIZE = 5


class Type(IntEnum):
    START = 0
    ATTACK = 1
    BLOCK = 2
    INTERRUPT = 3
    PATH = 4


class Trigger(IntEnum):
    """The first four are the types of the same name."""

    START = 0
    ATTACK = 1
    BLOCK = 2
    INTERRUPT = 3
    BLOCKED = 4
    INTERRUPTED = 5
    RESCUED = 6


@dataclass(frozen=True)
class Kind:
    """One row of a deck file."""

    id: str
    name: str
    type: str
    sound: str
    count: int
    value: int
    resolve: int
    opportunity: int
    compatible: tuple[str, ...]
    trigger: str
    origin: str


@dataclass(frozen=True, repr=False)
class Deck:
    kinds: tuple[Kind, ...]

    def __repr__(self) -> str:
        return f"<Deck of {len(self.cards)} cards of {len(self.kinds)} kinds>"

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(kind.id for kind in self.kinds)

    @cached_property
    def by_id(self) -> dict[str, Kind]:
        return {kind.id: kind for kind in self.kinds}

    @cached_property
    def cards(self) -> tuple[str, ...]:
        return tuple(kind.id for kind in self.kinds for _ in range(kind.count))

    @cached_property
    def attack_sounds(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(kind.sound for kind in self.kinds if kind.type == "attack"))

"""What the bots need to know of a game. Each game's package here gathers one `Description`.

A version of a bot plays the same for ever, so it is only data: numbers, and the code that reads
them. A game with no description has `random` and users' bots.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from cardtable.compiler import Array, Record
from cardtable.core.game import GameSpec, Rules
from cardtable.core.rng import Seed


class HeuristicPolicy(Protocol):
    def choose(self, state: Record, setup: Record, rng: Record, param_sets: Array, /) -> int:
        """A legal action, from what the player who is asked knows."""


class SearchModel(Protocol):
    """The compiled functions by which the search reads a game."""

    def prune(self, state: Record, setup: Record, mask: Array, /) -> None:
        """Takes from the mask the actions that are not worth a simulation."""

    def determinize(self, state: Record, setup: Record, seat: int, seed: Seed, /) -> None:
        """Replaces all that `seat` does not know by a likely guess."""

    def can_estimate(self, state: Record, setup: Record, /) -> bool:
        """Whether the value network knows positions like this one."""

    def value_features(self, state: Record, setup: Record, seat: int, out: Array, /) -> None:
        """Writes the value network's input for one seat over zeros."""

    def belief_features(self, world: Record, setup: Record, rival: int, out: Array, /) -> None:
        """Writes the belief's input for a rival of the player who is asked, over zeros."""

    def terminal_value(self, state: Record, setup: Record, seat: int, /) -> float:
        """What a round that has just been scored is worth."""


class Encoder(Protocol):
    """The compiled functions that turn an observation into the input of `ppo`'s network."""

    FORMAT_VERSION: int  # that of the weights files which read these features
    FEATURES: np.dtype[Any]  # from `features_record`

    @property
    def LEARNT_OPTIONS(self) -> tuple[str, ...]:  # noqa: N802
        """Options of which a network plays only the values that it was trained on."""

    def encode(self, observation: Array, setup: Record, mask: Array, out: Record, /) -> None: ...

    def encode_privileged(self, full_observation: Array, setup: Record, out: Array, /) -> None: ...


class LuckModel(Protocol):
    """The compiled functions by which luck is measured. Only the first two can bias it."""

    BRANCHES: int

    def shuffle_future(self, state: Record, setup: Record, seed: Seed, /) -> None:
        """Draws afresh all that is to come and that nobody knows: the pile, and the game's rng."""

    def branch(self, state: Record, setup: Record, seed: Seed, index: int, /) -> float:
        """Draws one of `BRANCHES` futures, and returns its weight in a fair sample of them all."""

    def is_chance(self, before: Record, after: Record, setup: Record, /) -> bool:
        """Whether the move between these states left enough to chance to be worth measuring."""

    def can_estimate(self, state: Record, /) -> bool:
        """Whether the value network knows positions like this one."""

    def value_features(self, state: Record, setup: Record, seat: int, out: Array, /) -> None:
        """Writes the value network's input for one seat over zeros."""


class Budget(NamedTuple):
    """How hard the search works."""

    simulations: int  # of a decision
    turns: int  # that a rollout plays to their end
    doubt: float = 0.0  # the share of a win by which the value network must favour another choice


class NetworkBudget(NamedTuple):
    """How hard the search works with a network, and how far it strays from its policy."""

    simulations: int  # of a decision, at most
    turns: int  # that a rollout plays at least; 0 plays out the round
    eta: float  # the weight of a win against the log of the policy's chance
    reach: float  # a candidate's logit is less than this far under the best
    proposals: int  # from which the belief draws each world


@dataclass(frozen=True, eq=False)
class Random:
    pass


@dataclass(frozen=True, eq=False)
class Heuristic:
    policy: HeuristicPolicy
    parameters: Array
    plain: Array  # those of `heuristic@plain`


@dataclass(frozen=True, eq=False)
class Search:
    heuristic: Heuristic  # which plays its rollouts
    model: SearchModel
    value_network: Path
    budget: Callable[[Rules], Budget]


@dataclass(frozen=True, eq=False)
class Network:
    weights: Path


@dataclass(frozen=True, eq=False)
class NetworkSearch:
    network: Network  # which plays its rollouts, and judges them
    model: SearchModel
    belief: Path
    budget: Callable[[Rules], NetworkBudget]


AnySearch: TypeAlias = Search | NetworkSearch
Version: TypeAlias = Random | Heuristic | Network | AnySearch
V = TypeVar("V", bound=Version)


@dataclass(frozen=True, eq=False)
class Luck:
    model: LuckModel
    value_network: Path
    lookahead: Callable[[Rules], tuple[float, ...]]  # the weight of the value 0, 1, ... turns on
    stand_in: str = "heuristic-v0"  # which ends the turn for a bot that cannot be asked


@dataclass(frozen=True, eq=False)
class Description:
    game: GameSpec
    bots: Mapping[str, Version] = field(default_factory=lambda: {"random-v0": Random()})
    encoders: tuple[Encoder, ...] = ()  # as in `bots`, newer versions come later
    luck: Luck | None = None

    def newest(self, kind: type[V]) -> V:
        for version in reversed(list(self.bots.values())):
            if isinstance(version, kind):
                return version
        raise ValueError(f"{self.game.id} has no built-in {kind.__name__.lower()}")

    def encoder(self, format_version: int | None = None) -> Encoder:
        """The features of this format, or else the newest."""
        known = {encoder.FORMAT_VERSION: encoder for encoder in self.encoders}
        if not known:
            raise ValueError(
                f"{self.game.id} has no features for the built-in network: train your own on its "
                "environments"
            )
        return known[format_version or max(known)]


_DESCRIPTIONS: dict[str, Description] = {}


def register(*descriptions: Description) -> None:
    _DESCRIPTIONS.update({description.game.id: description for description in descriptions})


def describe(game: GameSpec) -> Description:
    return _DESCRIPTIONS.get(game.id) or Description(game)

"""What a game gives to the shared code, and the register of the games that are imported."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
import pettingzoo

from cardtable.batch import Batch
from cardtable.chance import Seed
from cardtable.jit import Array, Record
from cardtable.kernels import Kernels
from cardtable.options import Rules
from cardtable.rendering import Rendering

if TYPE_CHECKING:
    from cardtable.aec import CardEnv


class Engine(Protocol):
    """A game's compiled functions, gathered in a module."""

    STATE: np.dtype[Any]  # from `state_record`
    SETUP: np.dtype[Any]  # from `setup_record`, with the offsets of the sections in `at`

    def start(self, game: Record, setup: Record, seed: Seed) -> None:
        """Deals a new game into a record of zeros."""

    def stack(self, game: Record, setup: Record, deck: Array) -> None:
        """Changes a game that was just dealt into the one dealt from this order of the deck."""

    def mark_legal(self, game: Record, setup: Record, mask: Array) -> None:
        """Sets the legal actions in a mask of zeros."""

    def play(self, game: Record, setup: Record, action: int) -> None:
        """Plays a legal action, up to the next question or the end."""

    def score_reward(self, game: Record, setup: Record, seat: int) -> float:
        """The reward under `reward="score"`, when `game.scored` is set."""

    def observe(self, game: Record, setup: Record, seat: int, reveal: bool, out: Array) -> None:
        """Writes an observation over zeros."""

    def mask_hidden(self, game: Record, setup: Record, seat: int, out: Array) -> None:
        """Clears, in a vector of ones, the entries that stand for hidden cards."""

    def redeal(self, game: Record, setup: Record, seat: int, seed: Seed) -> None:
        """Replaces all that `seat` does not know, by a draw that depends on none of it."""


class Outcome(NamedTuple):
    winners: tuple[int, ...]
    scores: tuple[int, ...]
    ended_by: str


@dataclass(frozen=True, eq=False)
class Game:
    name: str
    title: str
    version: int
    rules: type[Rules]
    env: type["CardEnv"]
    engine: Engine
    endings: tuple[str, ...]  # by `ended_by`, so the first is empty
    view: Callable[[Record, Any, int, bool], Any]  # of (game, rules, seat, reveal)
    rendering: Rendering

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    @functools.cached_property
    def kernels(self) -> Kernels:
        return Kernels(self.engine)

    def make_env(self, **options: Any) -> "CardEnv":
        """A PettingZoo environment. Takes any option of the rules, and those of `CardEnv`."""
        return self.env(**options)

    def make_batch(
        self,
        size: int,
        seed: int | None = None,
        threads: int = 1,
        illegal_action: str = "raise",
        **options: Any,
    ) -> Batch:
        """`size` games, dealt and ready to step. Takes the rules' options too."""
        return Batch(self.rules(**options), size, seed, threads, illegal_action)

    def outcome(self, state: Record, players: int) -> Outcome | None:
        if not state["ended_by"]:
            return None
        winners = tuple(seat for seat in range(players) if state["winners"] >> seat & 1)
        scores = tuple(state["scores"][:players].tolist())
        return Outcome(winners, scores, self.endings[state["ended_by"]])


GAMES: dict[str, Game] = {}


def register(game: Game) -> Game:
    """Makes a game known to its own classes, to `find` and to PettingZoo."""
    game.rules.game = game.env.game = GAMES[game.name] = game
    game.env.metadata = {**game.env.metadata, "name": game.id.replace("-", "_")}
    pettingzoo.register("aec", f"cardtable/{game.id}", game.env)
    return game


def find(name: str) -> Game:
    """One of the games that have been imported."""
    if name not in GAMES:
        raise ValueError(f"there is no game {name!r}; there are {', '.join(GAMES)}")
    return GAMES[name]

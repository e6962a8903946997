"""A game with its environments, and how one is registered."""

from dataclasses import dataclass
from typing import Any

import pettingzoo

from cardtable.core import registry
from cardtable.core.game import GameSpec
from cardtable.core.observer import Observer
from cardtable.envs.aec import CardEnv
from cardtable.envs.batch import Batch
from cardtable.envs.parallel import ParallelCardEnv
from cardtable.render import plain
from cardtable.render.screen import Rendering


@dataclass(frozen=True, eq=False)
class Game(GameSpec):
    env: type[CardEnv]
    rendering: Rendering = plain

    def make_env(self, **options: Any) -> CardEnv:
        """A PettingZoo environment. Takes any option of the rules, and those of `CardEnv`."""
        return self.env(**options)

    def make_parallel_env(self, *, skip_forced: bool = False, **options: Any) -> ParallelCardEnv:
        """The same game under PettingZoo's Parallel interface. Takes all that `make_env` does."""
        return ParallelCardEnv(self.env(**options), skip_forced)

    def make_batch(
        self,
        size: int,
        seed: int | None = None,
        threads: int = 1,
        illegal_action: str = "raise",
        skip_forced: bool = False,
        **options: Any,
    ) -> Batch:
        """`size` games, dealt and ready to step.

        Takes the rules' options too, and `observation`, `actions` and `memory`.
        """
        observer = Observer.of(self.rules, options)
        return Batch(
            observer.rules, size, seed, threads, illegal_action, skip_forced, **observer.settings
        )


def register(game: Game) -> Game:
    """Makes a game known to its own classes, to `find`, to Gymnasium and to PettingZoo."""
    registry.add(game)
    game.env.metadata = {**game.env.metadata, "name": game.id.replace("-", "_")}
    pettingzoo.register("aec", f"cardtable/{game.id}", game.make_env)
    pettingzoo.register("parallel", f"cardtable/{game.id}", game.make_parallel_env)
    return game

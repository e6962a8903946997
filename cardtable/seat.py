"""All that a fair player may have."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cardtable.batch import Batch, check_size
from cardtable.chance import check_seed, derive
from cardtable.jit import Array
from cardtable.states import States

if TYPE_CHECKING:
    from cardtable.aec import CardEnv


class Seat:
    """A snapshot of a game from one seat.

    It does not hold the true game: the cards that the seat has not seen are dealt again as it is
    made, so not even a bot that reads its private fields can cheat.
    """

    def __init__(self, game: States, index: int) -> None:
        """Takes over `game`, which must be a copy of one game."""
        game.redeal(index, 0)
        self._world = game
        self.index = index
        self.rules = game.rules
        self.action_names = game.rules.action_names

    @cached_property
    def observation(self) -> dict[str, Array]:
        return self._world.observe(self.index)

    @cached_property
    def view(self) -> Any:
        return self._world.view(self.index)

    @property
    def legal_actions(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self.observation["action_mask"]).tolist())

    def sample_world(self, seed: int | None = None) -> "CardEnv":
        """A game at the same point, in which all that this seat does not know is dealt again."""
        seed = check_seed(seed)
        world = self._world.copy()
        world.redeal(self.index, seed)
        return self.rules.game.env.resume(world, seed)

    def sample_worlds(self, n: int, seed: int | None = None, threads: int = 1) -> Batch:
        """`n` such games, as a batch that does not deal again: a game that ends stays done.

        Game i is that of `sample_world(int(batch.seeds[i]))`.
        """
        n, seed = check_size(self.rules, n, "n"), check_seed(seed)
        worlds = self._world.select(np.zeros(n, np.intp))
        seeds = derive(seed, np.arange(n))
        worlds.redeal(self.index, seeds)
        return Batch.resume(worlds, seeds, seed, threads)

    def world(self) -> States:
        """One game that agrees with all that this seat knows, for compiled bots."""
        return self._world.copy()

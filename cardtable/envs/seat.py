"""All that a fair player may have."""

from functools import cached_property
from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.rng import check_seed, fold_in
from cardtable.core.state_array import StateArray
from cardtable.envs.batch import Batch, check_size


class Seat:
    """A snapshot of a game from one seat.

    It does not hold the true game: the cards that the seat has not seen are dealt again as it is
    made, so not even a bot that reads its private fields can cheat.
    """

    def __init__(self, game: StateArray, index: int) -> None:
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

    def sample_world(self, seed: int | None = None) -> Any:
        """A `CardEnv` at the same point, with all that this seat does not know dealt again."""
        seed = check_seed(seed)
        world = self._world.copy()
        world.redeal(self.index, seed)
        world.renew_ids(np.zeros(1, np.int64))  # to a bot that remembers, it is another game
        return self.rules.game.env.resume(world, seed)

    def sample_worlds(self, n: int, seed: int | None = None, threads: int = 1) -> Batch:
        """`n` such games, as a batch that does not deal again: a game that ends stays done.

        Game i is that of `sample_world(int(batch.seeds[i]))`.
        """
        n, seed = check_size(self.rules, n, "n"), check_seed(seed)
        worlds = self._world.select(np.zeros(n, np.intp))
        seeds = fold_in(seed, np.arange(n))
        worlds.redeal(self.index, seeds)
        return Batch.resume(worlds, seeds, seed, threads)

    def world(self) -> StateArray:
        """One game that agrees with all that this seat knows, for compiled bots."""
        return self._world.copy()

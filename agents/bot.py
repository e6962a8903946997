"""What every bot can do: act for one seat, act on a batch, and play seats of many games."""

from abc import ABC, abstractmethod

import numpy as np

from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.players import EVERYONE
from cardtable.core.rng import Seed, check_seed, fold_in
from cardtable.core.state_array import StateArray
from cardtable.envs.batch import Batch
from cardtable.envs.seat import Seat


class Bot(ABC):
    """A player for one set of rules.

    Methods that take a `StateArray` also take `seats`, a uint8 bit mask for each game of the seats
    that this bot plays, and `seeds`, a uint64 for each game. A built-in bot's choice depends only
    on what its seat knows and on that seed, so it is the same however games are grouped.
    """

    def __init__(self, name: str, rules: Rules, seed: int | None) -> None:
        self.name, self.rules = name, rules
        self._seed, self._calls = check_seed(seed), 0

    def __repr__(self) -> str:
        return f"<{self.name} for {self.rules.game.title}>"

    def act(self, seat: Seat) -> int:
        """The action for a seat that is being asked."""
        self._check_rules(seat.rules)
        world = seat.world()
        if world.over[0] or world.asked[0] != seat.index:
            raise ValueError(f"player_{seat.index} is not being asked, so it has no action")
        return int(self.decide(world, every_seat(1), self._next_seeds(1))[0])

    def act_batch(self, batch: Batch) -> Array:
        """An action for each game of a batch, for whichever player it asks."""
        self._check_rules(batch.rules)
        actions = self.decide(batch.states, every_seat(len(batch)), self._next_seeds(len(batch)))
        return np.maximum(actions, 0)

    @abstractmethod
    def decide(self, states: StateArray, seats: Array, seeds: Array) -> Array:
        """A legal action for each game that asks one of `seats`, and -1 for the others."""

    def play_seats(self, states: StateArray, seats: Array, seeds: Array, rewards: Array) -> int:
        """Plays each game on for as long as it asks one of `seats`, and counts the moves.

        Adds to `rewards`, which is float32, games by seats.
        """
        moves = 0
        while played := np.count_nonzero((actions := self.decide(states, seats, seeds)) >= 0):
            states.play(actions, rewards)
            moves += int(played)
        return moves

    def _next_seeds(self, count: int) -> Seed:
        self._calls += 1
        return fold_in(fold_in(self._seed, self._calls), np.arange(count))

    def _check_rules(self, rules: Rules) -> None:
        if rules is not self.rules and rules != self.rules:
            raise ValueError(f"{self.name} was loaded for {self.rules}, and cannot play {rules}")


def every_seat(games: int) -> Array:
    return np.full(games, EVERYONE, np.uint8)

"""What every bot can do: act for one seat, act on a batch, and play seats of many games."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from cardtable.compiler import Array
from cardtable.core.actions import whole_numbers
from cardtable.core.game import Rules
from cardtable.core.players import EVERYONE
from cardtable.core.rng import Seed, check_seed, fold_in
from cardtable.core.state_array import StateArray
from cardtable.core.text import short_repr
from cardtable.envs.batch import Batch
from cardtable.envs.seat import Seat
from cardtable.envs.single_agent import SingleAgentBatch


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
        return int(self.decide(self._world_of(seat), every_seat(1), self._next_seeds(1))[0])

    def act_batch(self, batch: Batch) -> Array:
        """An action for each game of a batch, or of `env.learners`, for whoever is asked."""
        self._check_rules(batch.rules)
        actions = self.decide(batch.states, every_seat(len(batch)), self._batch_seeds(batch))
        return np.maximum(actions, 0)

    def probabilities(self, seat_or_batch: Seat | Batch) -> Array:
        """The chance of each action: a row for a seat that is asked, or one for each game."""
        if isinstance(seat_or_batch, Seat):
            return self.chances(self._world_of(seat_or_batch))[0]
        if not isinstance(seat_or_batch, Batch | SingleAgentBatch):
            raise ValueError(f"give a seat or a batch, not {short_repr(seat_or_batch)}")
        self._check_rules(seat_or_batch.rules)
        return self._batch_chances(seat_or_batch)

    def chances(self, states: StateArray) -> Array:
        """Games by actions: `probabilities` for whoever each game asks."""
        raise ValueError(
            f"{self.name} has no probabilities: networks, policies, random and heuristic do"
        )

    def _batch_chances(self, batch: Batch) -> Array:
        return self.chances(batch.states)

    def _one_hot(self, states: StateArray) -> Array:
        """The `chances` of a bot that leaves nothing to chance."""
        best = self.decide(states, every_seat(len(states)), np.zeros(len(states), np.uint64))
        return (best[:, None] == np.arange(len(self.rules.action_names))).astype(np.float64)

    def prepare(self, states: StateArray) -> None:  # noqa: B027
        """Is shown games before their first move, in case it needs notes kept."""

    @abstractmethod
    def decide(self, states: StateArray, seats: Array, seeds: Array) -> Array:
        """A legal action for each game that asks one of `seats`, and -1 for the others."""

    def play_seats(self, states: StateArray, seats: Array, seeds: Array, rewards: Array) -> int:
        """Plays each game on for as long as it asks one of `seats`, and counts the moves.

        Adds to `rewards`, which is float32, games by seats.
        """
        seats, moves = states.check_seat_sets(seats), 0
        while (asked := states.asks(seats)).any():
            actions = self._checked(states, seats, seeds)
            with self._blamed():
                states.play(actions, rewards)
            moves += int(asked.sum())
        return moves

    def _checked(self, states: StateArray, seats: Array, seeds: Array) -> Array:
        """`decide`, held to answering just the games that ask it."""
        answers = self.decide(states, seats, seeds)
        with self._blamed():
            actions = whole_numbers("its actions", answers, len(states))
            if (wrong := states.asks(seats) != (actions != -1)).any():
                row = wrong.argmax()
                fault = "has no action, but was" if actions[row] == -1 else "moves, but was not"
                raise ValueError(f"in game {row} it {fault} asked")
        return actions

    @contextlib.contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise ValueError(f"bot {self.name!r}: {error}") from None

    def _world_of(self, seat: Seat) -> StateArray:
        self._check_rules(seat.rules)
        world = seat.world()
        if world.over[0] or world.asked[0] != seat.index:
            raise ValueError(f"player_{seat.index} is not being asked, so it has no action")
        return world

    def _batch_seeds(self, batch: Batch) -> Seed:
        return self._next_seeds(len(batch))

    def _next_seeds(self, count: int) -> Seed:
        self._calls += 1
        return fold_in(fold_in(self._seed, self._calls), np.arange(count))

    def _check_rules(self, rules: Rules) -> None:
        if rules is not self.rules and rules != self.rules:
            raise ValueError(f"{self.name} was loaded for {self.rules}, and cannot play {rules}")


def draw(chances: Array, seeds: Array) -> Array:
    """An action from each row of chances, by that row's seed."""
    running = chances.cumsum(axis=1)
    return (running > ((seeds >> np.uint64(12)) / 2**52 * running[:, -1])[:, None]).argmax(axis=1)


def every_seat(games: int) -> Array:
    return np.full(games, EVERYONE, np.uint8)

"""Reading games: whom they ask, how they ended, and what a seat observes."""

import threading
from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.actions import whole_numbers
from cardtable.core.checks import check_seat
from cardtable.core.game import Rules


class StateReader:
    """The half of a `StateArray` that changes no game."""

    def __init__(self, rules: Rules, games: Array) -> None:
        kind = rules.game.engine.STATE
        if games.ndim != 1 or (games.dtype is not kind and games.dtype != kind):
            raise ValueError(f"games must be a row of states of {rules.game.id}")
        self.rules, self.games = rules, games
        # Kernels run without the GIL, and one that met a half-made move could read out of bounds.
        self.lock = threading.RLock()

    def __len__(self) -> int:
        return len(self.games)

    def read(self, kernel: Any, *arguments: Any) -> Any:
        """Calls a kernel that changes no game."""
        with self.lock:
            return kernel(self.games, self.rules.setup, *arguments)

    @property
    def asked(self) -> Array:
        return self.games["asked"].astype(np.int64)

    def asks(self, seats: Array) -> Array:
        """Whether each game waits for one of `seats`, a bit mask for each."""
        waits: Array = (seats >> self.games["asked"] & 1 == 1) & ~self.over
        return waits

    @property
    def over(self) -> Array:
        over: Array = self.games["ended_by"] != 0
        return over

    @property
    def winners(self) -> Array:
        """Games by seats: who won, once a game is over."""
        seats = np.arange(self.rules.num_players)
        won: Array = self.games["winners"][:, None] >> seats & 1 == 1
        return won

    @property
    def win_shares(self) -> Array:
        """Games by seats: 1/w for each of w winners. A game may have none."""
        won = self.winners
        return won / np.maximum(won.sum(axis=1, keepdims=True), 1)

    @property
    def scores(self) -> Array:
        return self.games["scores"][:, : self.rules.num_players].astype(np.int32)

    def observations(self, seats: Any, reveal: bool = False) -> Array:
        out = np.empty((len(self), self.rules.layout.size), np.int8)
        self.read(self.rules.game.kernels.observe, self.each_seat(seats), bool(reveal), out)
        return out

    def observation_masks(self, seats: Any) -> Array:
        out = np.empty((len(self), self.rules.layout.size), np.int8)
        self.read(self.rules.game.kernels.observation_mask, self.each_seat(seats), out)
        return out

    def action_masks(self) -> Array:
        """The legal actions of the player whom each game asks."""
        out = np.empty((len(self.games), len(self.rules.action_names)), np.int8)
        self.read(self.rules.game.kernels.action_mask, out)
        return out

    def observe(self, seat: int) -> dict[str, Array]:
        """The first game as PettingZoo observes it."""
        kernels, seats = self.rules.game.kernels, self.each_seat(seat)
        seen = np.empty((len(self.games), self.rules.layout.size), np.int8)
        hidden = np.empty_like(seen)
        self.read(kernels.observe, seats, False, seen)
        self.read(kernels.observation_mask, seats, hidden)
        return {
            "observation": seen[0],
            "observation_mask": hidden[0],
            "action_mask": self.action_mask(seat),
        }

    def action_mask(self, seat: int) -> Array:
        """The legal actions of a seat of the first game: none, unless it is asked."""
        mask: Array = self.action_masks()[0]
        return mask if self.games["asked"].item(0) == seat else np.zeros_like(mask)

    def legal_actions(self, seat: int) -> tuple[int, ...]:
        return tuple(self.action_mask(seat).nonzero()[0].tolist())

    def view(self, seat: int, reveal: bool = False) -> Any:
        """The first game as plain values."""
        return self.rules.game.view(self.games[0], self.rules, check_seat(self.rules, seat), reveal)

    def each_seat(self, seats: Any) -> Array:
        """A seat for each game, from one for all or one for each."""
        if type(seats) is int or np.ndim(seats) == 0:
            return np.array([check_seat(self.rules, seats)]).repeat(len(self.games))
        return whole_numbers("seats", seats, len(self), below=self.rules.num_players)

    def check_seat_sets(self, seats: Any) -> Array:
        if not (
            type(seats) is np.ndarray
            and seats.dtype == np.uint8
            and seats.shape == self.games.shape
        ):
            seats = whole_numbers("seats", seats, len(self)).astype(np.uint8)
        return np.ascontiguousarray(seats)

"""What a game supplies to compiled code."""

from typing import Any, Protocol

import numpy as np

from cardtable.compiler import Array, Record
from cardtable.core.rng import Seed


class Engine(Protocol):
    """A game's compiled functions, gathered in a module.

    It may also have `prune(state, setup, mask, remembers)`, which leaves the sensible ones of the
    legal actions; and for play from memory, `NOTES` with `remember(state, setup, action, notes)`.
    """

    STATE: np.dtype[Any]  # the `dtype_of` its subclass of `State`
    SETUP: np.dtype[Any]  # likewise of `Setup`

    def start(self, state: Record, setup: Record, seed: Seed) -> None:
        """Deals a new game into a record of zeros."""

    def stack(self, state: Record, setup: Record, deck: Array) -> None:
        """Changes a game that was just dealt into the one dealt from this order of the deck."""

    def mark_legal(self, state: Record, setup: Record, mask: Array) -> None:
        """Sets the legal actions in a mask of zeros."""

    def play(self, state: Record, setup: Record, action: int) -> None:
        """Plays a legal action, up to the next question or the end."""

    def score_reward(self, state: Record, setup: Record, seat: int) -> float:
        """The reward under `reward="score"`, when `state.scored` is set."""

    def observe(self, state: Record, setup: Record, seat: int, reveal: bool, out: Array) -> None:
        """Writes an observation over zeros."""

    def mask_hidden(self, state: Record, setup: Record, seat: int, out: Array) -> None:
        """Clears, in a vector of ones, the entries that stand for hidden cards."""

    def redeal(self, state: Record, setup: Record, seat: int, seed: Seed) -> None:
        """Replaces all that `seat` does not know, by a draw that depends on none of it."""

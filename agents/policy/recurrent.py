"""The state of a recurrent `Policy`, for each seat of each game."""

from typing import NamedTuple

import numpy as np

from cardtable.compiler import Array


class _Entry(NamedTuple):
    move: int  # at which the policy was last called
    before: Array
    after: Array


class RecurrentStates:
    """Asking twice about one position changes nothing. Entries that go long unused are dropped."""

    def __init__(self, size: int) -> None:
        zeros = np.zeros(size, np.float32)
        self._new, self.room = _Entry(-1, zeros, zeros), 4096
        self._recent: dict[int, _Entry] = {}
        self._older: dict[int, _Entry] = {}

    def read(self, keys: list[int], moves: list[int]) -> Array:
        states = []
        for key, move in zip(keys, moves, strict=True):
            entry = self._recent.get(key) or self._older.get(key) or self._new
            if move < entry.move:
                raise ValueError(
                    "its state is of a later move of this game: copy the bot along with the game"
                )
            states.append(entry.before if move == entry.move else entry.after)
        return np.array(states)

    def write(self, keys: list[int], moves: list[int], before: Array, after: Array) -> None:
        if len(self._recent) > self.room:
            self._older, self._recent = self._recent, {}
        for key, move, old, new in zip(keys, moves, before, after, strict=True):
            self._recent[key] = _Entry(move, old.copy(), new.astype(np.float32))

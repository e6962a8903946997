"""The state of a recurrent `Policy`, for each seat of each game."""

import gc
from typing import NamedTuple

import numpy as np

from cardtable.compiler import Array
from cardtable.core.rng import fold_in
from cardtable.core.state import RECENT
from cardtable.core.state_array import StateArray

ROOM = 2**14  # entries, beyond which those of games that are gone are dropped


class _Entry(NamedTuple):
    deal: int
    move: int  # at which the policy was last called
    recent: bytes  # the actions that led there
    before: Array
    after: Array


class RecurrentStates:
    """Asking twice about one position changes nothing. A state lasts as long as its game."""

    def __init__(self, size: int) -> None:
        self._zeros = np.zeros(size, np.float32)
        self._fresh: dict[int, _Entry] = {}  # written since the last sweep
        self._kept: dict[int, _Entry] = {}

    def read(self, games: StateArray, ids: Array) -> Array:
        """That of the seat which each game asks. `ids` tell one game from another."""
        states = []
        for key, _, move, recent in _positions(games, ids):
            entry = self._fresh.get(key) or self._kept.get(key)
            if entry is None or move == entry.move:
                states.append(entry.before if entry else self._zeros)
            elif move > entry.move and recent.startswith(entry.recent[move - entry.move :]):
                states.append(entry.after)
            else:
                raise ValueError(
                    "its state is of a later move of this game, or of a copy that went another "
                    "way: copy the bot along with the game"
                )
        return np.array(states)

    def write(self, games: StateArray, ids: Array, before: Array, after: Array) -> None:
        if len(self._fresh) > max(ROOM, 4 * len(games)):
            deals = _deals_in_memory()
            older = {key: entry for key, entry in self._kept.items() if entry.deal in deals}
            self._kept, self._fresh = older | self._fresh, {}
        for (key, *position), old, new in zip(_positions(games, ids), before, after, strict=True):
            self._fresh[key] = _Entry._make((*position, old.copy(), new.astype(np.float32)))


def _positions(games: StateArray, ids: Array) -> list[tuple[int, int, int, bytes]]:
    moves = games.games["moves"]
    oldest_first = (moves[:, None] + np.arange(RECENT)) % RECENT
    recent = np.take_along_axis(games.games["recent_actions"], oldest_first, axis=1)
    numbers = (column.tolist() for column in (fold_in(ids, games.asked), games.deal_ids, moves))
    return list(zip(*numbers, map(bytes, recent), strict=True))


def _deals_in_memory() -> set[int]:
    """A bot is handed copies, and is not told when a game is given up; so ask the collector."""
    arrays = (found for found in gc.get_objects() if issubclass(type(found), StateArray))
    return {deal for states in arrays for deal in states.deal_ids.tolist()}

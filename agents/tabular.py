"""A strategy as a table, with a row for each information state: as a bot, and as a file."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from agents.bot import Bot, draw
from agents.network.weights import read_tensors, write_tensors
from cardtable.compiler import Array
from cardtable.core.files import PathLike
from cardtable.core.game import Rules
from cardtable.core.information import information_states
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray
from cardtable.core.text import short_repr
from cardtable.envs.batch import Batch
from cardtable.envs.seat import Seat

FORMAT, VERSION = "cardtable-strategy", 1
MOST_BYTES = 2**31
_TENSORS = {"keys": np.uint64, "choices": np.uint16, "probabilities": np.float32}


@dataclass(frozen=True, eq=False)
class Table:
    keys: Array  # of the information states with a choice; see `cardtable.core.information`
    choices: Array  # how many legal actions each has
    probabilities: Array  # of those actions, end to end

    @functools.cached_property
    def _index(self) -> tuple[Array, Array]:
        """The keys in order, and where the probabilities of each begin."""
        order = self.keys.argsort()
        return self.keys[order], (self.choices.cumsum(dtype=int) - self.choices)[order]

    def chances(self, keys: Array, masks: Array) -> Array:
        """Rows by actions. `masks` have the legal actions."""
        chances, has_choice = masks.astype(np.float64), masks.sum(axis=1) > 1
        (known, firsts), keys, masks = self._index, keys[has_choice], masks[has_choice]
        found = known.searchsorted(keys)
        if (known.take(found, mode="clip") != keys).any():
            raise ValueError("the strategy has no row for this information state")
        places = firsts[found, None] + masks.cumsum(axis=1) - 1
        weights = np.multiply(self.probabilities.take(places, mode="clip"), masks, dtype=float)
        chances[has_choice] = weights / weights.sum(axis=1, keepdims=True)
        return chances


class TabularBot(Bot):
    """Plays a table. It goes by all that its seat has seen, so it needs games from their deal."""

    def __init__(
        self,
        name: str,
        rules: Rules,
        seed: int | None,
        table: Table,
        exploitability: float | None = None,
    ) -> None:
        super().__init__(name, rules, seed)
        self.table, self.exploitability = table, exploitability

    def save(self, path: PathLike) -> None:
        """Writes a safetensors file, which `agents.load` and every command take as a bot."""
        tensors = {name: getattr(self.table, name).astype(kind) for name, kind in _TENSORS.items()}
        about = {"options": self.rules.options(), "exploitability": self.exploitability}
        write_tensors(path, FORMAT, VERSION, self.rules, tensors, about)

    def prepare(self, states: StateArray) -> None:
        states.keep_histories()

    def act(self, seat: Seat) -> int:
        return int(draw(self.probabilities(seat)[None], self._next_seeds(1))[0])

    def act_batch(self, batch: Batch) -> Array:
        batch.keep_histories()
        return super().act_batch(batch)

    def probabilities(self, seat_or_batch: Any) -> Array:
        if not isinstance(seat_or_batch, Seat):
            seat_or_batch.keep_histories()
            return super().probabilities(seat_or_batch)
        masks = self._world_of(seat_or_batch).action_masks()
        return self.table.chances(np.array([seat_or_batch.information_state], np.uint64), masks)[0]

    def chances(self, states: StateArray) -> Array:
        return self._chances(states, np.arange(len(states)))

    def decide(self, states: StateArray, seats: Array, seeds: Array) -> Array:
        rows, actions = np.flatnonzero(states.asks(seats)), np.full(len(states), -1, np.int64)
        own_seeds = fold_in(seeds[rows], states.games["moves"][rows])
        actions[rows] = draw(self._chances(states, rows), own_seeds)
        return actions

    def _chances(self, states: StateArray, rows: Array) -> Array:
        self._check_rules(states.rules)
        histories = states.keep_histories()
        with self._blamed():
            keys = information_states(self.rules, [histories[r] for r in rows], states.asked[rows])
            return self.table.chances(keys, states.action_masks()[rows])


def read(path: PathLike, name: str, rules: Rules, seed: int | None) -> TabularBot:
    tensors, about = read_tensors(path, FORMAT, VERSION, rules, most_bytes=MOST_BYTES)
    solved = about.get("options")
    if not (isinstance(solved, dict) and _is_whole(tensors)):
        raise ValueError(f"{path}: is damaged: solve the game again")
    solved = type(rules)().options() | solved  # a file lacks the options that came after it
    for option, value in rules.options().items():
        if solved[option] != value:
            raise ValueError(
                f"{path}: is a strategy for {option}={short_repr(solved[option])}, not "
                f"{short_repr(value)}: give that option, or solve these rules"
            )
    return TabularBot(name, rules, seed, Table(**tensors), about.get("exploitability"))


def _is_whole(tensors: dict[str, Array]) -> bool:
    kinds = {name: tensor.dtype for name, tensor in tensors.items() if tensor.ndim == 1}
    if kinds != _TENSORS or len(tensors) != len(_TENSORS):
        return False
    keys, choices, probabilities = map(tensors.__getitem__, _TENSORS)
    if not (
        0 < len(keys) == len(choices) and choices.all() and choices.sum() == len(probabilities)
    ):
        return False
    sums = np.add.reduceat(probabilities, choices.cumsum(dtype=int) - choices)
    return bool(probabilities.min() >= 0 and np.allclose(sums, 1, atol=1e-4))

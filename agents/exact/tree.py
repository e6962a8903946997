"""A whole game in sequence form, which is all that best response and CFR know of it.

A *sequence* is an action at an information state, and stands for all of one seat's choices up to
it. A *strategy* is an array with the chance of each sequence's action, and a *plan* has the product
of those along the way. A *leaf* holds a sequence of each seat, and what the seats earn if all play
theirs, weighted by the chance of the deals.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from agents.exact.progress import progress
from agents.exact.walk import INFOSET, OTHER_CHANCE, SIZES, TOO_LARGE, rehash, walker
from cardtable.compiler import Array, kernel
from cardtable.core.deals import list_deals, too_large
from cardtable.core.game import MAX_MOVES, Rules
from cardtable.core.state_array import StateArray

MAX_HISTORIES = 500_000_000
MAX_DEAL_HISTORIES = 1_000_000
MAX_BYTES = 3 * 2**30
_ROOM = 2 * MAX_DEAL_HISTORIES  # rows at first. Until they are written they take no memory
_SAMPLE = 8  # deals that are walked first, to tell how large the game is


@dataclass(frozen=True, eq=False)
class Tree:
    rules: Rules
    deals: StateArray
    infosets: Array  # of `walk.InformationState`, each after its parent's
    keys: Array  # of those, as in `cardtable.core.information`
    paths: Array
    leaves: Array  # by seats
    payoffs: Array  # likewise
    size: int  # the number of sequences
    histories: int

    @functools.cached_property
    def rows(self) -> list[Array]:
        """The information states of each seat."""
        seats = range(self.rules.num_players)
        return [np.flatnonzero(self.infosets["seat"] == seat) for seat in seats]

    def sequences(self, rows: Array) -> Array:
        """Those of some information states, end to end."""
        first, stop = self.infosets["first"][rows], self.infosets["stop"][rows]
        return np.repeat(stop - np.cumsum(stop - first), stop - first) + np.arange(
            (stop - first).sum()
        )

    def moves_to(self, rows: Array) -> tuple[StateArray, Iterator[Array]]:
        """A deal for each information state, and move by move the actions to it, then -1."""
        deal, path, moves = (self.infosets[name][rows] for name in ("deal", "path", "moves"))
        return self.deals.select(deal), (
            np.where(move < moves, self.paths.take(path + move, mode="clip"), np.int64(-1))
            for move in range(moves.max())
        )

    def update_plan(self, seat: int, strategy: Array, plan: Array) -> None:
        """Writes one seat's part of a plan."""
        plan[seat] = 1
        _update_plan(self.infosets, self.rows[seat], strategy, plan)

    def earnings(self, seat: int, plan: Array) -> Array:
        """What each sequence of a seat earns before its next choice, against the others' plan."""
        values = np.zeros(self.size)
        _add_earnings(self.leaves, self.payoffs, seat, plan, values)
        return values


@kernel()
def _update_plan(infosets: Array, rows: Array, strategy: Array, plan: Array) -> None:
    for row in rows:
        infoset = infosets[row]
        for sequence in range(infoset.first, infoset.stop):
            plan[sequence] = plan[infoset.parent] * strategy[sequence]


@kernel()
def _add_earnings(leaves: Array, payoffs: Array, seat: int, plan: Array, values: Array) -> None:
    for leaf in range(len(leaves)):
        value = payoffs[leaf, seat]
        for other in range(leaves.shape[1]):
            if other != seat:
                value *= plan[leaves[leaf, other]]
        values[leaves[leaf, seat]] += value


@functools.lru_cache(maxsize=1)
def tree_of(rules: Rules) -> Tree:
    """The last one is kept, so a run builds it once for all its checkpoints."""
    decks, chances = list_deals(rules)
    seeds = np.zeros(len(decks), np.uint64)
    deals = StateArray.dealt(rules, seeds)
    infosets = _Table(np.zeros(_ROOM, INFOSET))
    leaves = _Table(*(np.zeros((_ROOM, rules.num_players), kind) for kind in (np.int32, float)))
    paths, sizes = np.zeros(_ROOM * MAX_MOVES, np.uint8), np.zeros(1, SIZES)
    size, states = sizes[0], np.zeros(MAX_MOVES, deals.games.dtype)
    size["sequences"] = rules.num_players

    # The rest go in their order, since neighbours share most of their information states.
    sample = np.linspace(0, len(deals) - 1, _SAMPLE + 2)[1:-1].astype(int).tolist()
    order = dict.fromkeys([*sample, *range(len(deals))])
    engine: Any = rules.game.engine
    walk, most, histories = walker(engine), MAX_DEAL_HISTORIES, 0
    with progress("Walking the game's tree", len(deals)) as show:
        for done, deal in enumerate(order, 1):
            infosets.reserve(int(size["infosets"]), most)
            leaves.reserve(int(size["leaves"]), most)
            _reserve(paths, int(size["paths"]) + most * MAX_MOVES)
            if infosets.nbytes + leaves.nbytes + paths.nbytes > MAX_BYTES:
                raise too_large(rules, f"{MAX_BYTES >> 30} GiB in its tree")
            deals.deal([deal], seeds, decks[deal])
            states[:1] = deals.games[deal : deal + 1]
            tables = infosets.arrays, paths, leaves.arrays
            found = walk(states, rules.setup, deal, chances[deal], most, sizes, *tables)
            if found == OTHER_CHANCE:
                raise ValueError(
                    f"{rules.game.id} draws random numbers after the deal under these options, "
                    "so its deals() must refuse them"
                )
            if found == TOO_LARGE:
                raise too_large(rules, f"{most:,} histories of one deal, or {MAX_MOVES} moves")
            histories += found
            if done <= _SAMPLE and histories * len(deals) > _SAMPLE * MAX_HISTORIES:
                raise too_large(rules, f"{MAX_HISTORIES:,} histories")
            show(done)
    keys, rows = infosets.filled(size["infosets"])
    _, sequences, payoffs = leaves.filled(size["leaves"])
    paths.resize(size["paths"], refcheck=False)
    count = int(size["sequences"])
    return Tree(rules, deals, rows, keys, paths, sequences, payoffs, count, histories)


class _Table:
    """A hash table for `walk.find`, and arrays with a row for each of its keys."""

    def __init__(self, *columns: Array) -> None:
        self.arrays: tuple[Array, ...] = np.zeros(0, np.int32), np.zeros(_ROOM, np.uint64), *columns

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays)

    def reserve(self, used: int, more: int) -> None:
        slots, keys, *columns = self.arrays
        for column in keys, *columns:
            _reserve(column, used + more)
        if len(slots) < 1.5 * (used + more):
            slots = np.zeros(2 ** int(1.5 * (used + more)).bit_length(), np.int32)
            self.arrays = slots, keys, *columns
            rehash(slots, keys[:used])

    def filled(self, used: Any) -> tuple[Array, ...]:
        for column in self.arrays[1:]:
            column.resize((used, *column.shape[1:]), refcheck=False)
        return self.arrays[1:]


def _reserve(array: Array, rows: int) -> None:
    """In place, which spares the memory of a copy."""
    if len(array) < rows:
        array.resize((rows + rows // 8, *array.shape[1:]), refcheck=False)

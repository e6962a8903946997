"""Any number of games under the same rules: the Python side of the kernels.

Kernels trust their input, so a method here checks its own, unless its name says otherwise.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.actions import check_action, refusal, whole_numbers
from cardtable.core.checks import check_deck, check_rewards, check_seat, check_seeds
from cardtable.core.game import Rules
from cardtable.core.history import History, Position
from cardtable.core.moves import NO_LIMIT
from cardtable.core.rng import Seed, entropy
from cardtable.core.state import RECENT
from cardtable.core.state_reader import StateReader
from cardtable.pickling import reduced

IN_USE = "another thread is using these games: give each thread an environment of its own"
_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # so that ids have no pattern in common with seeds
_SHUFFLED, _FIXED_SEED = np.zeros(0, np.int64), np.zeros(1, np.uint64)


class StateArray(StateReader):
    """An array of states. The environments, the batch and the bots all work on one."""

    def __init__(self, rules: Rules, games: Array, deal_ids: Array | None = None) -> None:
        super().__init__(rules, games)
        # Different for each deal, so that a bot which remembers can tell a new game from its last.
        self.deal_ids = np.zeros(len(games), np.uint64) if deal_ids is None else deal_ids
        self.notes: Array | None = None  # see `keep_notes`
        self.histories: list[History] | None = None  # see `keep_histories`
        self.changes = 0  # by which an environment knows that its masks are stale

    @classmethod
    def dealt(cls, rules: Rules, seeds: Seed, deck: Iterable[str] | None = None) -> "StateArray":
        """A new game for each seed; with `deck`, the first round is dealt in that order."""
        seeds = np.array(seeds, np.uint64, ndmin=1)
        states = cls(rules, np.zeros(len(seeds), rules.game.engine.STATE))
        states.deal_unchecked(np.arange(len(seeds)), check_seeds(seeds, len(seeds)), deck)
        return states

    @classmethod
    def at(cls, rules: Rules, position: Position) -> "StateArray":
        return _from_bytes(rules, position.state, None, position.notes)

    def position(self, row: int, step: int = 0) -> Position:
        notes = None if self.notes is None else self.notes[row : row + 1].tobytes()
        return Position(step, self.games[row : row + 1].tobytes(), notes)

    def __reduce__(self) -> tuple[Any, ...]:
        own = self.copy()
        histories = [each.as_data() for each in self.histories] if self.histories else None
        arrays = {"games": own.games, "deal_ids": own.deal_ids, "notes": own.notes}
        return reduced("states", {"rules": self.rules, **arrays, "histories": histories})

    @staticmethod
    def from_data(
        rules: Rules, games: Array, deal_ids: Array, notes: Array | None, histories: Any
    ) -> "StateArray":
        engine: Any = rules.game.engine

        def current(state: Any, noted: Any) -> tuple[bytes, Any]:
            state = _relaid(state, games.dtype, engine.STATE)
            return state, None if notes is None else _relaid(noted, notes.dtype, engine.NOTES)

        state, noted = current(games, notes)
        states = _from_bytes(rules, state, deal_ids, noted)
        if histories is not None:
            each = (history | {"start": current(*history["start"])} for history in histories)
            states.histories = list(map(History.from_data, each))
        return states

    def __deepcopy__(self, memo: Any) -> "StateArray":
        twin = self.copy()
        twin.histories = self.histories and [history.copy() for history in self.histories]
        return twin

    def copy(self) -> "StateArray":
        """Like `select`, it leaves the histories behind, since they hold hidden cards."""
        with self.lock:
            notes = None if self.notes is None else self.notes.tobytes()
            return _from_bytes(self.rules, self.games.tobytes(), self.deal_ids.copy(), notes)

    def select(self, rows: Any) -> "StateArray":
        """A copy of some of the games, by their numbers or by a mask."""
        with self.lock:
            rows = np.array(rows, ndmin=1)
            rows = rows.nonzero()[0] if rows.dtype == np.bool_ else rows
            chosen = StateArray(self.rules, _take(self.games, rows), self.deal_ids[rows])
            chosen.notes = None if self.notes is None else _take(self.notes, rows)
            return chosen

    @staticmethod
    def joined(parts: Sequence["StateArray"]) -> "StateArray":
        """A copy of the games of all, end to end."""
        games, ids = b"".join(p.games.tobytes() for p in parts), [p.deal_ids for p in parts]
        notes = b"".join(p.notes.tobytes() for p in parts if p.notes is not None)
        return _from_bytes(parts[0].rules, games, np.concatenate(ids), notes or None)

    def keep_notes(self) -> None:
        """From now on, `play` notes what each seat has seen since it last answered."""
        if self.notes is None:
            if self.games["moves"].any():
                raise ValueError(
                    "play from memory needs notes from the deal on: "
                    'make the environment with memory="none" or "faces"'
                )
            self.notes = np.zeros(len(self), self.rules.game.engine.NOTES)  # type: ignore[attr-defined]

    def keep_histories(self) -> list[History]:
        """From now on, each action is added to its game's history, for `Seat.text`."""
        if self.histories is None:
            self.histories = [History(self.position(row)) for row in range(len(self))]
        return self.histories

    def _restart_histories(self, rows: Iterable[int]) -> None:
        if self.histories is not None:
            for row in rows:
                self.histories[row] = History(self.position(row))

    def deal(self, rows: Any, seeds: Seed, deck: Iterable[str] | None = None) -> None:
        """Starts a new game in each of `rows`, from `seeds[row]`."""
        rows = whole_numbers("rows", rows, np.size(rows), below=len(self))
        self.deal_unchecked(rows, check_seeds(seeds, len(self)), deck)

    def deal_unchecked(self, rows: Array, seeds: Array, deck: Iterable[str] | None = None) -> None:
        order = _SHUFFLED if deck is None else check_deck(self.rules, deck)
        self._change(self.rules.game.kernels.start, rows, seeds, order, self.deal_ids, entropy())
        self.note_deals(rows)

    def note_deals(self, rows: Array) -> None:
        """Call this on games that a kernel has dealt again."""
        if self.notes is not None:
            self.notes.view(np.uint8).reshape(len(self), -1)[rows] = 0
        self._restart_histories(rows)

    def renew_ids(self, rows: Array) -> None:
        self.deal_ids[rows] = rows.view(np.uint64) * _SPREAD + entropy()

    def redeal(self, seat: int, seeds: Seed) -> None:
        """Replaces, in each game, all that `seat` does not know."""
        seat, seeds = check_seat(self.rules, seat), check_seeds(seeds, len(self))
        self._change(self.rules.game.kernels.redeal, seat, seeds)
        self._restart_histories(range(len(self)))

    def hide_from(self, seat: int) -> None:
        """`redeal` of one game from a fixed seed: the result is a function of what `seat` knows."""
        if self.histories is not None or len(self.games) != 1:
            return self.redeal(seat, 0)
        self._change(self.rules.game.kernels.redeal, check_seat(self.rules, seat), _FIXED_SEED)

    def hidden_from(self, seat: int) -> bytearray:
        """The bytes of a copy of the first game, after `hide_from`."""
        with self.lock:
            raw = bytearray(self.games[:1].tobytes())
        copy, rules = np.frombuffer(raw, self.games.dtype), self.rules
        rules.game.kernels.redeal(copy, rules.setup, check_seat(rules, seat), _FIXED_SEED)
        return raw

    def play(self, actions: Any, rewards: Array, forced: bool = False) -> None:
        """Plays an action in each game, or -1 for none, and adds to `rewards`.

        If any is illegal, no game moves. `forced` actions are played for seats that were not asked.
        """
        actions = whole_numbers("actions", actions, len(self.games))
        check_rewards(self.rules, rewards, len(self))
        kernels, games, setup = self.rules.game.kernels, self.games, self.rules.setup
        with self.lock:
            if (row := kernels.first_refused(games, setup, actions)) >= 0:
                action = check_action(self.rules, int(actions[row]))
                raise ValueError(refusal(self.rules, action, self.action_masks()[row]))
            if self.notes is not None:
                kernels.remember(games, setup, actions, self.notes)
            self.changes += 1
            kernels.play(games, setup, actions, rewards)
            self.note_actions(actions, forced)

    def note_actions(self, actions: Array, forced: bool = False) -> None:
        """Adds to the histories an action of each game, or -1 for none, that a kernel plays."""
        if self.histories is not None:
            for history, action in zip(self.histories, actions.tolist(), strict=True):
                if action >= 0:
                    history.add((action,), forced)

    def play_in_runs(self, kernel: Any, seats: Any, *arguments: Any, forced: bool = False) -> int:
        """Lets a kernel play legal moves for `seats`, a bit mask for each game, and count them.

        Its last argument is the most moves a game. With histories, that is as many as a state
        remembers, so that they can be read off it after each call.
        """
        seats = self.check_seat_sets(seats)
        if self.histories is None:
            return int(self._change(kernel, seats, *arguments, NO_LIMIT))
        moves, total, longest = self.games["moves"], 0, RECENT
        while longest == RECENT:
            before, longest = moves.tolist(), 0
            if not (played := int(self._change(kernel, seats, *arguments, RECENT))):
                break
            total += played
            rings = self.games["recent_actions"].tobytes()
            for row, (first, stop) in enumerate(zip(before, moves.tolist(), strict=True)):
                if run := stop - first:
                    ring = rings[row * RECENT : (row + 1) * RECENT] * 2
                    self.histories[row].add(ring[first % RECENT :][:run], forced)
                    longest = max(longest, run)
        return total

    def _change(self, kernel: Any, *arguments: Any) -> Any:
        self.changes += 1
        return self.read(kernel, *arguments)


def _take(records: Array, rows: Array) -> Array:
    """As bytes, since NumPy would go through their fields one by one."""
    raw = np.ndarray((len(records), records.itemsize), np.uint8, records)
    return np.ndarray(len(rows), records.dtype, raw.take(rows, axis=0))


def _from_bytes(
    rules: Rules, raw: bytes, deal_ids: Array | None = None, notes: bytes | None = None
) -> StateArray:
    engine: Any = rules.game.engine
    states = StateArray(rules, np.frombuffer(bytearray(raw), engine.STATE), deal_ids)
    if notes is not None:
        states.notes = np.frombuffer(bytearray(notes), engine.NOTES)
    return states


def _relaid(raw: Any, stored: np.dtype[Any], now: np.dtype[Any]) -> bytes:
    """Records in today's layout, field by field. A field that they lack is 0."""
    old = np.frombuffer(raw, stored)
    if stored == now:
        return old.tobytes()
    new = np.zeros(len(old), now)
    for name in set(stored.names or ()) & set(now.names or ()):
        new[name] = old[name]
    return new.tobytes()

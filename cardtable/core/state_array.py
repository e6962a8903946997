"""Any number of games under the same rules: the Python side of the kernels.

Kernels trust their input, so every method here checks its own.
"""

import secrets
import threading
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.actions import check_action, refusal, whole_numbers
from cardtable.core.game import Rules
from cardtable.core.history import History, Position
from cardtable.core.options import IntRange
from cardtable.core.rng import Seed
from cardtable.core.state import RECENT
from cardtable.core.text import short_repr

IN_USE = "another thread is using these games: give each thread an environment of its own"
_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # so that ids have no pattern in common with seeds
_NO_LIMIT = 2**62
_SHUFFLED, _FIXED_SEED = np.zeros(0, np.int64), np.zeros(1, np.uint64)


class StateArray:
    """An array of states. The environments, the batch and the bots all work on one."""

    def __init__(self, rules: Rules, games: Array, deal_ids: Array | None = None) -> None:
        kind = rules.game.engine.STATE
        if games.ndim != 1 or (games.dtype is not kind and games.dtype != kind):
            raise ValueError(f"games must be a row of states of {rules.game.id}")
        self.rules, self.games = rules, games
        # Different for each deal, so that a bot which remembers can tell a new game from its last.
        self.deal_ids = np.zeros(len(games), np.uint64) if deal_ids is None else deal_ids
        self.notes: Array | None = None  # see `keep_notes`
        self.histories: list[History] | None = None  # see `keep_histories`
        # Kernels run without the GIL, and one that met a half-made move could read out of bounds.
        self.lock = threading.RLock()
        self.changes = 0  # by which an environment knows that its masks are stale

    @classmethod
    def dealt(cls, rules: Rules, seeds: Seed, deck: Iterable[str] | None = None) -> "StateArray":
        """A new game for each seed; with `deck`, the first round is dealt in that order."""
        seeds = np.array(seeds, np.uint64, ndmin=1)
        states = cls(rules, np.zeros(len(seeds), rules.game.engine.STATE))
        states._deal(np.arange(len(seeds)), states._each_seed(seeds), deck)
        return states

    @classmethod
    def at(cls, rules: Rules, position: Position) -> "StateArray":
        return _from_bytes(rules, position.state, None, position.notes)

    def position(self, row: int, step: int = 0) -> Position:
        notes = None if self.notes is None else self.notes[row : row + 1].tobytes()
        return Position(step, self.games[row : row + 1].tobytes(), notes)

    def __len__(self) -> int:
        return len(self.games)

    def __reduce__(self) -> tuple[Any, ...]:
        # Bytes, since the dtype of an unpickled array is equal but not the same, which is slower.
        with self.lock:
            notes = None if self.notes is None else self.notes.tobytes()
            arguments = self.rules, self.games.tobytes(), self.deal_ids.copy(), notes
            return _from_bytes, arguments, {"histories": self.histories}

    def copy(self) -> "StateArray":
        """Like `select`, it leaves the histories behind, since they hold hidden cards."""
        with self.lock:
            notes = None if self.notes is None else self.notes.tobytes()
            return _from_bytes(self.rules, self.games.tobytes(), self.deal_ids.copy(), notes)

    def select(self, rows: Any) -> "StateArray":
        """A copy of some of the games."""
        with self.lock:
            notes = None if self.notes is None else _bytes_of(self.notes, rows)
            ids = np.array(self.deal_ids[rows], ndmin=1)
            return _from_bytes(self.rules, _bytes_of(self.games, rows), ids, notes)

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
        self._deal(rows, self._each_seed(seeds), deck)

    def _deal(self, rows: Array, seeds: Array, deck: Iterable[str] | None) -> None:
        order = _SHUFFLED if deck is None else check_deck(self.rules, deck)
        self._change(self.rules.game.kernels.start, rows, seeds, order)
        self.note_deals(rows)

    def note_deals(self, rows: Array) -> None:
        """Call this on games that a kernel has dealt again."""
        self.renew_ids(rows)
        if self.notes is not None:
            self.notes.view(np.uint8).reshape(len(self), -1)[rows] = 0
        self._restart_histories(rows)

    def renew_ids(self, rows: Array) -> None:
        self.deal_ids[rows] = rows.view(np.uint64) * _SPREAD + np.uint64(secrets.randbits(64))

    def redeal(self, seat: int, seeds: Seed) -> None:
        """Replaces, in each game, all that `seat` does not know."""
        self._change(self.rules.game.kernels.redeal, self._seat(seat), self._each_seed(seeds))
        self._restart_histories(range(len(self)))

    def hide_from(self, seat: int) -> None:
        """`redeal` of one game from a fixed seed: the result is a function of what `seat` knows."""
        if self.histories is not None or len(self.games) != 1:
            return self.redeal(seat, 0)
        with self.lock:
            self.changes += 1
            self.rules.game.kernels.redeal(
                self.games, self.rules.setup, self._seat(seat), _FIXED_SEED
            )

    def hidden_from(self, seat: int) -> bytearray:
        """The bytes of a copy of the first game, after `hide_from`."""
        with self.lock:
            raw = bytearray(self.games[:1].tobytes())
        copy, rules = np.frombuffer(raw, self.games.dtype), self.rules
        rules.game.kernels.redeal(copy, rules.setup, self._seat(seat), _FIXED_SEED)
        return raw

    def play(self, actions: Any, rewards: Array, forced: bool = False) -> None:
        """Plays an action in each game, or -1 for none, and adds to `rewards`.

        If any is illegal, no game moves. `forced` actions are played for seats that were not asked.
        """
        actions = whole_numbers("actions", actions, len(self.games))
        self.check_rewards(rewards)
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

    def play_by(self, kernel: Any, seats: Any, *arguments: Any) -> int:
        """Lets a kernel play legal moves for `seats`, a bit mask for each game, and count them."""
        moves = self._play_by(kernel, seats, *arguments)
        self._restart_histories(range(len(self)))
        return moves

    def play_in_runs(self, kernel: Any, seats: Any, *arguments: Any, forced: bool = False) -> int:
        """Like `play_by`, but the histories go on. The kernel also takes the most moves a game.

        That is as many as a state remembers, so they can be read off it after each call.
        """
        if self.histories is None:
            return self._play_by(kernel, seats, *arguments, _NO_LIMIT)
        moves, total, longest = self.games["moves"], 0, RECENT
        while longest == RECENT:
            before, longest = moves.tolist(), 0
            if not (played := self._play_by(kernel, seats, *arguments, RECENT)):
                break
            total += played
            rings = self.games["recent_actions"].tobytes()
            for row, (first, stop) in enumerate(zip(before, moves.tolist(), strict=True)):
                if run := stop - first:
                    ring = rings[row * RECENT : (row + 1) * RECENT] * 2
                    self.histories[row].add(ring[first % RECENT :][:run], forced)
                    longest = max(longest, run)
        return total

    def _play_by(self, kernel: Any, seats: Any, *arguments: Any) -> int:
        if self.notes is not None:
            raise ValueError("games whose notes are kept must be moved by play()")
        return int(self._change(kernel, self.check_seat_sets(seats), *arguments))

    def read(self, kernel: Any, *arguments: Any) -> Any:
        """Calls a kernel that changes no game."""
        with self.lock:
            return kernel(self.games, self.rules.setup, *arguments)

    def _change(self, kernel: Any, *arguments: Any) -> Any:
        self.changes += 1
        return self.read(kernel, *arguments)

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
        return self.rules.game.view(self.games[0], self.rules, self._seat(seat), reveal)

    def each_seat(self, seats: Any) -> Array:
        """A seat for each game, from one for all or one for each."""
        if type(seats) is int or np.ndim(seats) == 0:
            return np.array([self._seat(seats)]).repeat(len(self.games))
        return whole_numbers("seats", seats, len(self), below=self.rules.num_players)

    def check_seat_sets(self, seats: Any) -> Array:
        if not (
            type(seats) is np.ndarray
            and seats.dtype == np.uint8
            and seats.shape == self.games.shape
        ):
            seats = whole_numbers("seats", seats, len(self)).astype(np.uint8)
        return np.ascontiguousarray(seats)

    def check_rewards(self, rewards: Any) -> None:
        shape = len(self.games), self.rules.num_players
        if type(rewards) is not np.ndarray or rewards.shape != shape or rewards.dtype.kind != "f":
            raise ValueError(
                f"rewards must be floats, games by seats: {shape}, not {np.shape(rewards)}"
            )

    def _seat(self, seat: Any) -> int:
        if type(seat) is int and 0 <= seat < self.rules.num_players:
            return seat
        plain = seat.item() if isinstance(seat, np.ndarray) and seat.ndim == 0 else seat
        checked: int = IntRange(0, self.rules.num_players - 1)("seat", plain)
        return checked

    def _each_seed(self, seeds: Seed) -> Array:
        seeds = np.array(seeds, np.uint64, ndmin=1)
        if seeds.shape != self.games.shape:
            raise ValueError(f"seeds must be {len(self)}, one for each game, not {seeds.shape}")
        return seeds


def _bytes_of(records: Array, rows: Any) -> bytes:
    return records.view(np.uint8).reshape(len(records), records.itemsize)[rows].tobytes()


def _from_bytes(
    rules: Rules, raw: bytes, deal_ids: Array | None = None, notes: bytes | None = None
) -> StateArray:
    engine: Any = rules.game.engine
    states = StateArray(rules, np.frombuffer(bytearray(raw), engine.STATE), deal_ids)
    if notes is not None:
        states.notes = np.frombuffer(bytearray(notes), engine.NOTES)
    return states


def deck_in(options: Any) -> Any:
    """The one option of `reset` that means something."""
    if not isinstance(options, dict | None):
        raise ValueError(f"options must be a dict or None, not {short_repr(options)}")
    deck = (options or {}).get("deck")
    if isinstance(deck, dict):
        raise ValueError(f"deck must be a list of cards, not {short_repr(deck)}")
    return deck


def check_deck(rules: Rules, deck: Any) -> Array:
    is_list = isinstance(deck, list | tuple) or (isinstance(deck, np.ndarray) and deck.ndim == 1)
    if not is_list:
        raise ValueError(
            f"deck must be a list of all {len(rules.cards)} cards, not {short_repr(deck)}"
        )
    for card in deck:
        if not isinstance(card, str) or card not in rules.cards:
            raise ValueError(f"deck holds {short_repr(card)}, which is not a card of these rules")
    given, whole = Counter(map(str, deck)), Counter(rules.cards)
    if given != whole:
        faults = {"missing": whole - given, "too many of": given - whole}
        said = "; ".join(f"{fault} {_some(cards)}" for fault, cards in faults.items() if cards)
        raise ValueError(f"deck must be the whole deck of {len(rules.cards)} cards: {said}")
    return np.array([rules.card_number(card) for card in deck], np.int64)


def _some(cards: Counter[str], most: int = 6) -> str:
    return ", ".join(list(cards)[:most]) + (" and more" if len(cards) > most else "")

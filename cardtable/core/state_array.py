"""Any number of games under the same rules: the thin Python side of the kernels."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.rng import Seed
from cardtable.core.text import shown

_SHUFFLED = np.zeros(0, np.int64)


class StateArray:
    """An array of game records. The environments, the batch and the bots all work on one."""

    def __init__(self, rules: Rules, games: Array) -> None:
        self.rules = rules
        self.games = games

    @classmethod
    def dealt(cls, rules: Rules, seeds: Seed, deck: Iterable[str] | None = None) -> "StateArray":
        """A new game for each seed; with `deck`, the first round is dealt in that order."""
        seeds = np.array(seeds, np.uint64, ndmin=1)
        order = _SHUFFLED if deck is None else _check_deck(rules, deck)
        games = np.zeros(len(seeds), rules.game.engine.STATE)
        rules.game.kernels.start(games, rules.setup, np.arange(len(seeds)), seeds, order)
        return cls(rules, games)

    def __len__(self) -> int:
        return len(self.games)

    def __reduce__(self) -> tuple[Any, ...]:
        # Bytes, since the dtype of an unpickled array is equal but not the same, which is slower.
        return _from_bytes, (self.rules, self.games.tobytes())

    def copy(self) -> "StateArray":
        return _from_bytes(self.rules, self.games.tobytes())

    def select(self, rows: Any) -> "StateArray":
        """A copy of some of the games."""
        raw = self.games.view(np.uint8).reshape(len(self), self.games.itemsize)
        return _from_bytes(self.rules, raw[rows].tobytes())

    def deal(self, rows: Array, seeds: Array) -> None:
        """Starts a new game in each of `rows`, from `seeds[row]`."""
        self.rules.game.kernels.start(self.games, self.rules.setup, rows, seeds, _SHUFFLED)

    def redeal(self, seat: int, seeds: Seed) -> None:
        """Replaces, in each game, all that `seat` does not know."""
        seeds = np.array(seeds, np.uint64, ndmin=1)
        self.rules.game.kernels.redeal(self.games, self.rules.setup, seat, seeds)

    def play(self, actions: Array, rewards: Array) -> None:
        """Plays actions that are known to be legal, or -1 for none, and adds to `rewards`."""
        self.rules.game.kernels.play(self.games, self.rules.setup, actions, rewards)

    @property
    def asked(self) -> Array:
        return self.games["asked"].astype(np.int64)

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
    def scores(self) -> Array:
        return self.games["scores"][:, : self.rules.num_players].astype(np.int32)

    def observations(self, seats: Any, reveal: bool = False) -> Array:
        out = np.empty((len(self), self.rules.layout.size), np.int8)
        self.rules.game.kernels.observe(
            self.games, self.rules.setup, self._each(seats), reveal, out
        )
        return out

    def observation_masks(self, seats: Any) -> Array:
        out = np.empty((len(self), self.rules.layout.size), np.int8)
        kernels = self.rules.game.kernels
        kernels.observation_mask(self.games, self.rules.setup, self._each(seats), out)
        return out

    def action_masks(self) -> Array:
        """The legal actions of the player whom each game asks."""
        out = np.empty((len(self), len(self.rules.action_names)), np.int8)
        self.rules.game.kernels.action_mask(self.games, self.rules.setup, out)
        return out

    def observe(self, seat: int) -> dict[str, Array]:
        """The first game as PettingZoo observes it."""
        return {
            "observation": self.observations(seat)[0],
            "observation_mask": self.observation_masks(seat)[0],
            "action_mask": self.action_masks()[0] * bool(self.games["asked"][0] == seat),
        }

    def view(self, seat: int, reveal: bool = False) -> Any:
        """The first game as plain values."""
        return self.rules.game.view(self.games[0], self.rules, seat, reveal)

    def _each(self, seats: Any) -> Array:
        return np.full(len(self), seats, np.int64)


def _from_bytes(rules: Rules, raw: bytes) -> StateArray:
    return StateArray(rules, np.frombuffer(bytearray(raw), rules.game.engine.STATE))


def _check_deck(rules: Rules, deck: Any) -> Array:
    is_list = isinstance(deck, list | tuple) or (isinstance(deck, np.ndarray) and deck.ndim == 1)
    if not is_list:
        raise ValueError(f"deck must be a list of all {len(rules.cards)} cards, not {shown(deck)}")
    for card in deck:
        if not isinstance(card, str) or card not in rules.cards:
            raise ValueError(f"deck holds {shown(card)}, which is not a card of these rules")
    given, whole = Counter(map(str, deck)), Counter(rules.cards)
    if given != whole:
        faults = {"missing": whole - given, "too many of": given - whole}
        said = "; ".join(f"{fault} {_some(cards)}" for fault, cards in faults.items() if cards)
        raise ValueError(f"deck must be the whole deck of {len(rules.cards)} cards: {said}")
    return np.array([rules.card_number(card) for card in deck], np.int64)


def _some(cards: Counter[str], most: int = 6) -> str:
    return ", ".join(list(cards)[:most]) + (" and more" if len(cards) > most else "")

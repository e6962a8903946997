"""The options of Kaboo."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardtable.core import game
from cardtable.core.options import FLAG, IntRange, OneOf, option
from cardtable.core.text import short_repr
from cardtable.layout import Layout
from kabooenv.engine.cards import CODES, KIND, NUM_KINDS, RANKS, SUITS
from kabooenv.engine.observation import sections
from kabooenv.engine.state import HAND_SIZE, MAX_PLACES, MAX_SLOTS, Action, PutBack, Setup

_RANKS, _JOKERS = RANKS[:-1], CODES[-2:]
_KIND_OF = dict(zip(CODES, KIND.tolist(), strict=True))


class _Ranks:
    """Admits a deck, as a rank for each card."""

    def __str__(self) -> str:
        return f"a string of the ranks {_RANKS}, each at most {len(SUITS)} times, or None"

    def __call__(self, name: str, value: Any) -> str | None:
        if value is None:
            return None
        if isinstance(value, str | int):  # a command line reads 22227777 as a number
            ranks = "".join(str(value).upper().replace(",", " ").split())
            if ranks and not Counter(ranks) - Counter(_RANKS * len(SUITS)):
                return ranks
        raise ValueError(f"{name} must be {self}, not {short_repr(value)}")


@dataclass(frozen=True, init=False)
class Rules(game.Rules):
    """The options of a game of Kaboo, frozen and checked."""

    size_options = ("max_turns", "num_players", "hand_size", "ranks")

    jokers: int = option(0, IntRange(0, 2), "jokers in the deck (K1)")
    pairs: bool = option(False, FLAG, "two cards of one rank count 0 together (K12)")
    call: str = option("known", OneOf("known", "claim"), "when a player may call (K13)")
    call_threshold: int | None = option(
        3,
        IntRange(-2, 100, or_none=True),
        "the highest total that is low; with None, all are (K13)",
    )
    showdown: str = option("lowest", OneOf("lowest", "callers"), "who competes (K17)")
    protect_caller: bool = option(False, FLAG, "others may not name the caller's slots (K15)")
    put_back: str = option(
        "plain", OneOf("plain", "effect", "never"), "what discarding a taken card does (K8)"
    )
    tap_order: str = option("random", OneOf("random", "seat"), "who is asked to tap first (K10)")
    max_slots: int = option(8, IntRange(2, MAX_SLOTS), "slots of each seat (K3)")
    rounds: int = option(1, IntRange(1, 100), "rounds in a game (K19)")
    ranks: str | None = option(None, _Ranks(), "a rank for each card; None is all 52 (K21)")
    hand_size: int = option(HAND_SIZE, IntRange(2, 6), "cards dealt to each seat (K21)")
    taps: str = option("any", OneOf("any", "known"), "which cards a tap may name (K21)")

    def __init__(self, /, **options: Any) -> None:
        super().__init__(**options)
        if self.max_slots < self.hand_size:
            raise ValueError(
                f"max_slots must be at least hand_size, {self.hand_size}, not {self.max_slots}"
            )
        if len(self.cards) <= self._dealt:
            raise ValueError(
                f"ranks makes a deck of {len(self.cards)} cards, and {self.num_players} players "
                f"with hand_size={self.hand_size} need at least {self._dealt + 1}"
            )

    @property
    def _dealt(self) -> int:
        return self.num_players * self.hand_size

    @property
    def _most_turns(self) -> int:
        """K15 and K16."""
        return self.turn_limit + self.num_players - 1

    @property
    def max_moves(self) -> int:
        """A turn has five questions and a window. Each card that is tapped away adds two."""
        cards = self._dealt + self._most_turns * (self.taps == "any")
        return self._most_turns * (5 + self.num_players) + 2 * cards

    @property
    def is_zero_sum(self) -> bool:
        return True

    @functools.cached_property
    def cards(self) -> Sequence[str]:
        if self.ranks is None:
            return CODES[: 52 + self.jokers]
        suits = (SUITS[self.ranks.count(rank, 0, at)] for at, rank in enumerate(self.ranks))
        return (*map(str.__add__, self.ranks, suits), *_JOKERS[: self.jokers])

    def card_number(self, card: str) -> int:
        return CODES.index(card)

    def deals(self) -> Iterator[tuple[Sequence[str], float]]:
        """Merges the orders that differ only in suits, or in cards that nobody can draw."""
        for name, wanted in ("tap_order", "seat"), ("rounds", 1):
            if getattr(self, name) != wanted:
                raise ValueError(
                    f"{name}={getattr(self, name)!r} leaves chance in the game after the deal: "
                    f"give {name}={wanted!r}, as smallkaboo-v0 has it"
                )
        turns = self._most_turns
        draws = turns if self.taps == "known" else 2 * turns  # a miss costs a card
        if (pile := len(self.cards) - self._dealt) < draws:
            raise ValueError(
                f"the draw pile has {pile} cards and {draws} may be drawn, so it may be shuffled "
                "again: lower max_turns, or give more ranks"
            )
        return _orders(tuple(self.cards), self._dealt + draws)

    def _other_actions(self) -> Sequence[str]:
        words = [action.name.lower() for action in Action if Action.PASS < action < Action.SLOT]
        seats, slots = range(self.num_players), range(self.max_slots)
        return words + [f"slot:{seat}:{slot}" for seat in seats for slot in slots]

    def _layout(self) -> Layout:
        return Layout(sections(self.num_players, self.max_slots))

    def _fill(self, setup: Setup) -> None:
        unlimited = np.iinfo(np.int32).max
        setup.call_threshold = unlimited if self.call_threshold is None else self.call_threshold
        setup.cards = len(self.cards)
        setup.slots = self.max_slots
        setup.places = self.num_players * self.max_slots
        setup.owner = np.arange(MAX_PLACES) // self.max_slots
        setup.pairs = self.pairs
        setup.claims = self.call == "claim"
        setup.callers_only = self.showdown == "callers"
        setup.protect_caller = self.protect_caller
        setup.put_back = PutBack[self.put_back.upper()]
        setup.random_taps = self.tap_order == "random"
        setup.rounds = self.rounds
        setup.hand_size = self.hand_size
        setup.known_taps = self.taps == "known"
        setup.is_full_game = (self.ranks, self.hand_size, self.taps) == (None, HAND_SIZE, "any")
        setup.faces[: setup.cards] = faces = list(map(self.card_number, self.cards))
        setup.copies = np.bincount(KIND[faces], minlength=NUM_KINDS)


def _orders(cards: tuple[str, ...], depth: int) -> Iterator[tuple[tuple[str, ...], float]]:
    """An order of the cards for each sequence of kinds in the first `depth` places."""
    if not depth:
        yield cards, 1.0
        return
    kinds = [_KIND_OF[card] for card in cards]
    for kind, copies in Counter(kinds).items():
        at = kinds.index(kind)
        for rest, chance in _orders(cards[:at] + cards[at + 1 :], depth - 1):
            yield (cards[at], *rest), chance * copies / len(cards)

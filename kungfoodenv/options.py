"""The options of Kung Food."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardtable.core import game
from cardtable.core.options import FLAG, IntRange, OneOf, option
from cardtable.core.text import short_repr
from cardtable.layout import Layout
from kungfoodenv.deck.cards import HAND_SIZE, Deck, Trigger, Type
from kungfoodenv.deck_file import built_in_deck, parse_deck, read_deck, to_csv
from kungfoodenv.engine.observation import sections
from kungfoodenv.engine.state import FIRST_CARD, Setup

NO_TRIGGER = NO_SOUND = -1
VICTORY = OneOf("lead", "outright"), "whether a tie or the turn limit has winners (F15, F16)"


@dataclass(frozen=True)
class DeckOption:
    """Admits a deck file, and keeps its contents. `{"csv": text}` is how files store one."""

    built_in: Callable[[], Deck]

    def __str__(self) -> str:
        return "the path of a deck file, or None for the built-in deck"

    def __call__(self, name: str, value: Any) -> Deck | None:
        if isinstance(value, str | os.PathLike):
            value = read_deck(value)
        elif isinstance(value, dict) and isinstance(value.get("csv"), str):
            value = parse_deck(value["csv"], name)
        elif isinstance(value, Deck):  # one made in Python has not been checked
            value = parse_deck(to_csv(value), name)
        elif value is not None:
            raise ValueError(f"{name} must be {self}, not {short_repr(value)}")
        return None if value == self.built_in() else value


@dataclass(frozen=True, init=False)
class Rules(game.Rules):
    """The options of a game of Kung Food, frozen and checked, with the defaults of `-v0`."""

    starting_ki: int = option(30, IntRange(1, 1000), "each player's Ki at the start (F2)")
    hand_limit: int = option(
        12, IntRange(2, 50), "the most cards that one keeps after a turn (F14)"
    )
    explicit_calls: bool = option(False, FLAG, "every attack's sound must be said (F9)")
    recycle_paths: bool = option(False, FLAG, "played path cards are discarded, not removed (F13)")
    deck_file: Deck | None = option(None, DeckOption(built_in_deck), "the deck (F1)")
    victory: str = option("lead", *VICTORY)

    def __init__(self, /, **options: Any) -> None:
        super().__init__(**options)
        if len(self.cards) < HAND_SIZE * self.num_players:
            raise ValueError(
                f"deck_file has {len(self.cards)} cards, and num_players={self.num_players} "
                f"needs at least {HAND_SIZE * self.num_players}"
            )

    def options(self) -> dict[str, Any]:
        stored = self.deck_file and {"csv": to_csv(self.deck_file)}
        return {**super().options(), "deck_file": stored}

    @property
    def deck(self) -> Deck:
        return self.deck_file or built_in_deck()

    @property
    def is_zero_sum(self) -> bool:
        return self.reward == "score" or self.victory == "lead"

    @property
    def cards(self) -> Sequence[str]:
        return self.deck.cards

    def card_number(self, card: str) -> int:
        return self.deck.ids.index(card)

    def _other_actions(self) -> Sequence[str]:
        return [
            *(f"card:{card}" for card in self.deck.ids),
            *(f"target:{places}" for places in range(1, self.num_players)),
            *(f"say:{sound}" for sound in self.deck.attack_sounds),
        ]

    def _layout(self) -> Layout:
        kinds = self.deck.kinds
        return Layout(sections(self.num_players, len(kinds), max(kind.count for kind in kinds)))

    def _fill(self, setup: Setup) -> None:
        kinds, sounds = self.deck.kinds, self.deck.attack_sounds
        setup.starting_ki = self.starting_ki
        setup.hand_limit = self.hand_limit
        setup.explicit_calls = self.explicit_calls
        setup.recycle_paths = self.recycle_paths
        setup.outright = self.victory == "outright"
        setup.first_target = FIRST_CARD + len(kinds)
        setup.first_say = FIRST_CARD + len(kinds) + self.num_players - 1
        setup.cards, setup.kinds = len(self.cards), len(kinds)
        counts = [kind.count for kind in kinds]
        setup.kind_of_copy[: len(self.cards)] = np.repeat(range(len(kinds)), counts)
        setup.first_copy[1 : len(kinds) + 1] = np.cumsum(counts)
        attacks = [(at, kind.sound) for at, kind in enumerate(kinds) if kind.type == "attack"]
        for at, kind in enumerate(kinds):
            for column in ("count", "value", "resolve", "opportunity"):
                getattr(setup, column)[at] = getattr(kind, column)
            setup.type[at] = Type[kind.type.upper()]
            setup.sound[at] = sounds.index(kind.sound) if kind.type == "attack" else NO_SOUND
            setup.trigger[at] = Trigger[kind.trigger.upper()] if kind.type == "path" else NO_TRIGGER
            for attack, sound in attacks:
                setup.lists[at, attack] = sound in kind.compatible
        blocks = setup.count.astype(np.int16) * (setup.type == Type.BLOCK)
        setup.blocks, setup.blocked_by = blocks.sum(), blocks @ setup.lists

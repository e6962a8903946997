"""The options of Kaboo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardtable.core import game
from cardtable.core.options import FLAG, IntRange, OneOf, option
from cardtable.layout import Layout
from kabooenv.engine.cards import CODES
from kabooenv.engine.observation import sections
from kabooenv.engine.state import HAND_SIZE, MAX_PLACES, MAX_SLOTS, Action, PutBack, Setup


@dataclass(frozen=True, init=False)
class Rules(game.Rules):
    """The options of a game of Kaboo, frozen and checked."""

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
    max_slots: int = option(8, IntRange(HAND_SIZE, MAX_SLOTS), "slots of each seat (K3)")
    rounds: int = option(1, IntRange(1, 100), "rounds in a game (K19)")

    @property
    def is_zero_sum(self) -> bool:
        return True

    @property
    def cards(self) -> Sequence[str]:
        return CODES[: 52 + self.jokers]

    def card_number(self, card: str) -> int:
        return CODES.index(card)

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

"""The options of Kaboo."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from cardtable import options
from cardtable.jit import Record
from cardtable.layout import Layout, offsets_record
from cardtable.options import FLAG, OneOf, Whole, option
from cardtable.state import setup_record
from kabooenv.cards import CODES
from kabooenv.observation import pieces
from kabooenv.state import HAND_SIZE, MAX_PLACES, MAX_SLOTS, Action


class PutBack(IntEnum):
    PLAIN = 0
    EFFECT = 1
    NEVER = 2


SETUP = setup_record(
    call_threshold=np.int32,
    cards=np.int16,
    slots=np.int16,
    places=np.int16,
    owner=(np.int8, MAX_PLACES),  # by place; a division would be slower
    pairs=np.bool_,
    claims=np.bool_,
    callers_only=np.bool_,
    protect_caller=np.bool_,
    put_back=np.int8,
    random_taps=np.bool_,
    rounds=np.int8,
    at=offsets_record(pieces(2, HAND_SIZE)),
)


@dataclass(frozen=True, init=False)
class Rules(options.Rules):
    """The options of a game of Kaboo, frozen and checked."""

    jokers: int = option(0, Whole(0, 2), "jokers in the deck (K1)")
    pairs: bool = option(False, FLAG, "two cards of one rank count 0 together (K12)")
    call: str = option("known", OneOf("known", "claim"), "when a player may call (K13)")
    call_threshold: int | None = option(
        3, Whole(-2, 100, or_none=True), "the highest total that is low; with None, all are (K13)"
    )
    showdown: str = option("lowest", OneOf("lowest", "callers"), "who competes (K17)")
    protect_caller: bool = option(False, FLAG, "others may not name the caller's slots (K15)")
    put_back: str = option(
        "plain", OneOf("plain", "effect", "never"), "what discarding a taken card does (K8)"
    )
    tap_order: str = option("random", OneOf("random", "seat"), "who is asked to tap first (K10)")
    max_slots: int = option(8, Whole(HAND_SIZE, MAX_SLOTS), "slots of each seat (K3)")
    rounds: int = option(1, Whole(1, 100), "rounds in a game (K19)")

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
        return Layout(pieces(self.num_players, self.max_slots))

    def _fill(self, setup: Record) -> None:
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

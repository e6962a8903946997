"""Checking decks, seats, seeds and rewards, before any reaches compiled code."""

from collections import Counter
from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.options import IntRange
from cardtable.core.rng import Seed
from cardtable.core.text import short_repr


def check_seat(rules: Rules, seat: Any) -> int:
    if type(seat) is int and 0 <= seat < rules.num_players:
        return seat
    plain = seat.item() if isinstance(seat, np.ndarray) and seat.ndim == 0 else seat
    checked: int = IntRange(0, rules.num_players - 1)("seat", plain)
    return checked


def check_seeds(seeds: Seed, games: int) -> Array:
    seeds = np.array(seeds, np.uint64, ndmin=1)
    if seeds.shape != (games,):
        raise ValueError(f"seeds must be {games}, one for each game, not {seeds.shape}")
    return seeds


def check_rewards(rules: Rules, rewards: Any, games: int) -> None:
    shape = games, rules.num_players
    if type(rewards) is not np.ndarray or rewards.shape != shape or rewards.dtype.kind != "f":
        raise ValueError(
            f"rewards must be floats, games by seats: {shape}, not {np.shape(rewards)}"
        )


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

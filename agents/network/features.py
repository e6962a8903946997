"""A network's input: an observation rearranged as one table, some seats and some items.

An *item* is whatever an action can name: a card in a slot, or a kind of card in hand. The same
layers read every item and every seat, so one network plays any table. Its *choices* are some
fixed actions, then the seats, then the items.
"""

from typing import Any

import numpy as np

from cardtable.compiler import Array, Record, inlined, record
from cardtable.core.players import MAX_PLAYERS

SCALE = 16  # a feature is stored as an int8 of sixteenths
FIXED = 8  # choices that name neither a seat nor an item
FIRST_SEAT, FIRST_ITEM = FIXED, FIXED + MAX_PLAYERS
MOST_ITEMS = 54
CHOICES = FIRST_ITEM + MOST_ITEMS
PRIVILEGED = 16


def features_record(table: int, seat: int, item: int) -> np.dtype[Any]:
    """The dtype of a game's features, from the number of features of each part."""
    return record(
        seat_count=np.int8,
        item_count=np.int8,
        table=(np.int8, table),
        privileged=(np.int8, PRIVILEGED),  # from the full observation; only the critic reads them
        allowed=(np.int8, CHOICES),
        actions=(np.uint8, CHOICES),  # the game's action for each choice
        holders=(np.int8, MOST_ITEMS),  # the seat of each item
        seats=(np.int8, (MAX_PLAYERS, seat)),
        items=(np.int8, (MOST_ITEMS, item)),
    )


@inlined
def question_asked(observation: Array, setup: Record) -> int:
    question = 0
    while not observation[setup.at.question + question]:
        question += 1
    return question


@inlined
def put(row: Array, at: int, features: tuple[float, ...]) -> int:
    """Writes features side by side, and returns where the next belongs."""
    for column in range(len(features)):
        row[np.uintp(at + column)] = max(-127.0, min(127.0, np.rint(features[column] * SCALE)))
    return at + len(features)


@inlined
def put_scaled(row: Array, at: int, counts: Array, factor: float) -> int:
    for column in range(len(counts)):
        put(row, at + column, (counts[column] * factor,))
    return at + len(counts)


@inlined
def offer(features: Record, choice: int, action: int, mask: Array) -> None:
    features.actions[choice], features.allowed[choice] = action, mask[action]


@inlined
def add_item(features: Record, holder: int, action: int, mask: Array) -> int:
    at = features.item_count
    features.item_count += 1
    features.holders[at] = holder
    offer(features, FIRST_ITEM + at, action, mask)
    return at

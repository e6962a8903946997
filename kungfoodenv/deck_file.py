"""Reading and writing deck files."""

import csv
import dataclasses
import functools
import io
import os
from pathlib import Path
from typing import Any

from kungfoodenv.deck import Deck, Kind

COLUMNS = tuple(field.name for field in dataclasses.fields(Kind))


@functools.cache
def built_in_deck() -> Deck:
    return read_deck(Path(__file__).with_name("deck.csv"))


def read_deck(path: str | os.PathLike[str]) -> Deck:
    return parse_deck(Path(path).read_text(encoding="utf-8"), os.fspath(path))


def parse_deck(text: str, source: str) -> Deck:
    kinds = []
    for row in csv.DictReader(io.StringIO(text)):
        numbers = {name: int(row[name]) for name in ("count", "value", "resolve", "opportunity")}
        cells: dict[str, Any] = {**row, **numbers, "compatible": tuple(row["compatible"].split())}
        kinds.append(Kind(**cells))
    return Deck(tuple(kinds))


def to_csv(deck: Deck) -> str:
    """The text from which `parse_deck` makes the same deck."""
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for kind in deck.kinds:
        writer.writerow({**dataclasses.asdict(kind), "compatible": " ".join(kind.compatible)})
    return text.getvalue()

"""F1: reading and writing deck files. Each fault is a `ValueError` that says where it is."""

import contextlib
import csv
import dataclasses
import functools
import io
import os
from collections.abc import Iterator
from pathlib import Path

from cardtable.core.players import MIN_PLAYERS
from cardtable.core.text import printable
from kungfoodenv.deck.cards import HAND_SIZE, MAX_CARDS, MAX_KINDS, Deck, Kind
from kungfoodenv.deck.row import Row, as_sound
from kungfoodenv.deck.spreadsheet import Table, as_text, decode, find_table

MAX_BYTES = 1_000_000
COLUMNS = tuple(field.name for field in dataclasses.fields(Kind))
REQUIRED = tuple(column for column in COLUMNS if column not in ("name", "origin"))
_TOO_LARGE = "a deck file has at most 1 MB"


@functools.cache
def built_in_deck() -> Deck:
    return _parse((Path(__file__).parent / "deck" / "deck.csv").read_text("utf-8"))


def read_deck(path: str | os.PathLike[str]) -> Deck:
    with _naming(f"deck_file {os.fspath(path)}"):
        try:
            with open(path, "rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise ValueError(error.strerror) from None
        if len(content) > MAX_BYTES:
            raise ValueError(_TOO_LARGE)
        return _parse(decode(content))


def parse_deck(text: str, source: str) -> Deck:
    """The deck in the text of a file. Errors begin with `source`."""
    with _naming(source):
        if len(text) > MAX_BYTES:
            raise ValueError(_TOO_LARGE)
        return _parse(text)


def to_csv(deck: Deck) -> str:
    """The text from which `parse_deck` makes the same deck."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for kind in deck.kinds:
        cells = {**vars(kind), "compatible": " ".join(kind.compatible)}.values()
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue()


@contextlib.contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(printable(f"{source}: {error}")) from None


def _parse(text: str) -> Deck:
    table = find_table(text, COLUMNS)
    _check_header(table.header)
    rows: dict[str, Row] = {}
    kinds: list[Kind] = []
    for row in _card_rows(table):
        kind = row.kind()
        kinds.append(kind)
        if kind.id in rows:
            row.refuse("id", f"row {rows[kind.id].number} has the same id")
        if len(kinds) > MAX_KINDS:
            row.refuse("id", f"a deck has at most {MAX_KINDS} kinds of card")
        if sum(kind.count for kind in kinds) > MAX_CARDS:
            row.refuse("count", f"that makes more than the {MAX_CARDS} cards that a deck may have")
        rows[kind.id] = row
    deck = Deck(tuple(kinds))
    _check_whole(deck, rows)
    return deck


def _check_header(header: list[str]) -> None:
    missing = [column for column in REQUIRED if column not in header]
    if len(missing) == len(REQUIRED):
        raise ValueError(f"there is no header row; it must name {', '.join(REQUIRED)}")
    if missing:
        raise ValueError(f"the header row has no column {', '.join(missing)}")
    for column in COLUMNS:
        if header.count(column) > 1:
            raise ValueError(f"the header row has more than one column {column}")


def _card_rows(table: Table) -> Iterator[Row]:
    header, width = table.header, len(table.header)
    sound, compatible = header.index("sound"), header.index("compatible")
    sounds = {as_sound(cells[sound]) for cells in table.rows.values() if len(cells) > sound} - {""}
    for number, cells in table.rows.items():
        cells = _mend_spill(cells, compatible, sounds, len(cells) - width) + [""] * width
        if surplus := next(filter(None, cells[width:]), None):
            raise ValueError(
                f"row {number} has {surplus!r:.40} beyond the last column; "
                "put quotation marks round a cell that holds a comma"
            )
        known = {name: cell for name, cell in zip(header, cells, strict=False) if name in COLUMNS}
        if any(known.values()):
            yield Row(number, known)


def _mend_spill(cells: list[str], at: int, sounds: set[str], surplus: int) -> list[str]:
    """`Ka, Ro` typed without quotes spills into the next cells, and makes its row too long."""
    end = at + 1
    while end <= at + surplus and as_sound(cells[end]) in sounds:
        end += 1
    return [*cells[:at], " ".join(cells[at:end]), *cells[end:]]


def _check_whole(deck: Deck, rows: dict[str, Row]) -> None:
    for needed in ("start", "attack"):
        if not any(kind.type == needed for kind in deck.kinds):
            raise ValueError(f"a deck needs a card of type {needed}, and this has none")
    for kind in deck.kinds:
        for sound in kind.compatible:
            if sound not in deck.attack_sounds:
                rows[kind.id].refuse("compatible", f"no attack has the sound {sound!r:.40}")
    if len(deck.cards) < HAND_SIZE * MIN_PLAYERS:
        raise ValueError(
            f"a deck needs {HAND_SIZE} cards for each player, and this has {len(deck.cards)} in all"
        )

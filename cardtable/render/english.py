"""Small pieces of English and of plain-text layout that the words of every game need."""

import functools
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cardtable.core.text import printable

NAME_LENGTH = 28
SEAT_LETTERS = "ABCDEFGH"
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class Choice(NamedTuple):
    """A legal action, for a person."""

    words: str
    key: str | None = None  # what to type for it; with None, it gets a number


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *first, last = list(items) or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spelled(number: int) -> str:
    return _NUMBERS[number] if 0 <= number < len(_NUMBERS) else f"{number:,}"


def shown_name(name: str) -> str:
    """A name from a user, harmless and short enough for a sentence."""
    text = printable(name)
    return text if len(text) <= NAME_LENGTH else text[: NAME_LENGTH - 1] + "…"


def shown_names(names: Sequence[str]) -> tuple[str, ...]:
    """Names by seat. Those that would look alike get their seat's letter."""
    shown = [shown_name(name) for name in names]
    looks = ["".join(c for c in name if unicodedata.category(c) != "Cf").split() for name in shown]
    return tuple(
        f"{name} {SEAT_LETTERS[seat]}" if looks.count(looks[seat]) > 1 else name
        for seat, name in enumerate(shown)
    )


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of equally many cells, as lines in which the cells are aligned."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def line(row: Sequence[str]) -> str:
        cells = zip(row, widths, strict=True)
        return "  ".join(cell + " " * (width - _width(cell)) for cell, width in cells if width)

    return [line(row).rstrip() for row in rows]


def encodable(text: str) -> str:
    """`text` for standard output, whose encoding may lack the suits or the letters of a name."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return text.translate(_PLAINER).encode(encoding, "replace").decode(encoding)
    return text


_PLAINER = str.maketrans("♠♥♦♣█░·→…", "SHDC#-.>~")
_JOINED_EMOJI = re.compile(r"\u200d[\u2600-\u2bff\U0001f000-\U0001faff]|[\U0001f3fb-\U0001f3ff]")


@functools.lru_cache(maxsize=1024)
def _width(text: str) -> int:
    """In the cells of a terminal."""
    glyphs = _JOINED_EMOJI.sub("", text)
    spacing = (char for char in glyphs if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)

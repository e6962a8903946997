"""The fonts, which come with matplotlib, and making text fit."""

import functools
import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING

from cardtable.render.shapes import Align, Face, Text

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

_FILES = {"plain": "DejaVuSans", "bold": "DejaVuSans-Bold", "serif": "DejaVuSerif-Bold"}
_MEASURED_AT = 200  # so large that hinting does not change a width
_MOST_SHRINK = 0.75


@functools.lru_cache(maxsize=256)
def font(face: Face, size: float) -> "FreeTypeFont":
    from PIL import ImageFont

    package = importlib.util.find_spec("matplotlib")  # importing it would take half a second
    if package is None or package.origin is None:
        raise ImportError("pictures use the fonts of matplotlib: pip install matplotlib")
    file = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{_FILES[face]}.ttf"
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


@functools.lru_cache(maxsize=4096)
def width_of(text: str, size: float, face: Face = "plain") -> float:
    return sum(_advance(char, face) for char in text) * size


@functools.lru_cache(maxsize=4096)
def _advance(char: str, face: Face) -> float:
    return font(face, _MEASURED_AT).getlength(char) / _MEASURED_AT


def fitted(
    x: float,
    y: float,
    text: str,
    size: float,
    colour: str,
    room: float,
    face: Face = "plain",
    align: Align = "middle",
) -> Text:
    """Text no wider than `room`: a little smaller if that is enough, and else cut short too."""
    if (width := width_of(text, size, face)) > room:
        size = round(size * max(_MOST_SHRINK, room / width) - 0.05, 1)
    if width_of(text, size, face) > room:
        left, kept = room - width_of("…", size, face), 0
        while (left := left - width_of(text[kept], size, face)) > 0:
            kept += 1
        text = text[:kept].rstrip() + "…"
    return Text(x, y, text, size, colour, face, align)


def wrapped(text: str, size: float, room: float, most: int, face: Face = "plain") -> list[str]:
    """At most `most` lines. The last takes all that is left, so pass each through `fitted`."""
    lines: list[str] = []
    for word in text.split():
        if lines and (len(lines) == most or width_of(f"{lines[-1]} {word}", size, face) <= room):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines

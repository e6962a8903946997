"""The faces and the back of the cards. All comes from a card's row, so any deck can be drawn."""

import functools
from collections.abc import Iterator

from cardtable.render.english import shown_name
from cardtable.render.fonts import fitted, wrapped
from cardtable.render.shapes import Box, Path, Piece, Point, Shape, arc, curve, disc, moved
from cardtable.render.widgets import GOLD, INK, PAPER, blank_card
from kungfoodenv.deck.cards import Kind
from kungfoodenv.render.text import TRIGGERS, name_of

COLOURS = {
    "start": "#2e8555",
    "attack": "#cc3f33",
    "block": "#2f6db5",
    "interrupt": "#8250b8",
    "path": "#b57d12",
}
_LACQUER = "#8f2329"

# An emblem is polygons (with a stroke of 0) and lines, within 20 of the origin.
_PETAL = [*curve((0, 0), (-11, -13), (0, -27)), *curve((0, -27), (11, -13), (0, 0))]
_STEAM = [*curve((0, -4), (-4, -8), (0, -11)), *curve((0, -11), (4, -14), (0, -18))]
_BLADE = [(-19, -10), (7, -10), (7, 9), *curve((7, 9), (-8, 11), (-19, 6))]
_EMBLEMS: dict[str, list[tuple[list[Point], float]]] = {
    "start": [  # a steaming bowl
        (arc(0, 1, 19, 15, 0, 180), 0),
        ([(-7, 17), (7, 17)], 3),
        *((list(moved(_STEAM, x)), 2) for x in (-9, 0, 9)),
    ],
    "attack": [  # a cleaver
        (list(moved(_BLADE, angle=30)), 0),
        (list(moved([(11, -7), (22, -7)], angle=30)), 5.5),
    ],
    "block": [  # a pot's lid
        (arc(0, 8, 18, 16, 180, 360), 0),
        ([(-20, 12), (20, 12)], 3),
        (arc(0, -9, 5, 6, 180, 360), 2.5),
    ],
    "interrupt": [  # a gong
        ([(-18, 18), (-18, -16), (18, -16), (18, 18)], 2.5),
        (arc(0, 3, 11, 11, 0, 360), 3.5),
        (arc(0, 3, 5, 5, 0, 360), 0),
        ([(0, -16), (0, -9)], 2),
    ],
    "path": [  # a lotus
        (list(moved(_PETAL, 0, 12, 1 - abs(angle) / 400, angle)), 0)
        for angle in (-76, -38, 0, 38, 76)
    ],
}


def emblem(card_type: str, x: float, y: float, scale: float, colour: str) -> Iterator[Path]:
    for points, stroke in _EMBLEMS[card_type]:
        yield Path(moved(points, x, y, scale), colour, stroke * scale)


@functools.lru_cache(maxsize=256)
def face(kind: Kind) -> Piece:
    colour, (number, sound) = COLOURS[kind.type], _corner(kind)
    name = wrapped(name_of(kind), 12.5, 90, 2, "bold")
    shapes: list[Shape] = [
        *blank_card(),
        Box(0, -52, 92, 28, 6, colour),
        fitted(-41, -52, number, 20, PAPER, 40, "bold", "start"),
        fitted(41, -52, sound, 15, PAPER, 42 if number else 82, "serif", "end"),
        *emblem(kind.type, 0, -15, 0.9, colour),
    ]
    for at, line in enumerate(name):
        shapes.append(fitted(0, 19 + 14 * (at - (len(name) - 1) / 2), line, 12.5, INK, 90, "bold"))
    shapes += [
        Box(0, 52, 92, 28, 6, colour + "24"),
        fitted(0, 46, _use(kind), 11, colour, 88, "bold"),
    ]
    draws = f"draws {kind.resolve:+}/{kind.opportunity:+}"
    return *shapes, fitted(0, 59, "and a charge" if kind.type == "path" else draws, 10, INK, 88)


def chip(kind: Kind, copies: int, width: float, height: float) -> Piece:
    """A card as one line, for a hand that has no room for faces."""
    name = f"{copies}x " * (copies > 1) + name_of(kind)
    left, number = -width / 2, _corner(kind)[0]
    sign = emblem(kind.type, left + 12, 0, min(0.4, height / 46), PAPER)
    return (
        Box(0, 0, width, height, 4, PAPER),
        Box(left + 12, 0, 24, height, 4, COLOURS[kind.type]),
        *([fitted(left + 12, 0, number, 11, PAPER, 22, "bold")] if number else sign),
        fitted(left + 28, 0, name, 11.5, INK, width - 31, align="start"),
    )


@functools.cache
def back() -> Piece:
    waves = (
        Path(moved(arc(x, y, 9, 8, 180, 360)), "#ffffff2a", 1.4)
        for row, y in enumerate(range(-47, 62, 13))
        for x in range(-27 + 9 * (row % 2), 28, 18)
    )
    return (
        *blank_card(),
        Box(0, 0, 90, 130, 6, _LACQUER),
        *waves,
        Box(0, 0, 82, 122, 4, GOLD + "a0", 1.2),
        disc(0, 0, 28, _LACQUER),
        disc(0, 0, 26, GOLD, 1.5),
        *emblem("start", 0, -1, 0.85, GOLD),
    )


def _corner(kind: Kind) -> tuple[str, str]:
    """The number and the word at the top of a card."""
    if kind.type == "path":
        return f"{kind.value:+}", "Ki"
    return str(kind.value) * (kind.type in ("start", "attack")), shown_name(kind.sound)


def _use(kind: Kind) -> str:
    sounds = " ".join(map(shown_name, kind.compatible))
    return {
        "attack": f"→ {sounds}" if sounds else "finisher",
        "block": sounds,
        "path": TRIGGERS.get(kind.trigger, ""),
    }.get(kind.type, kind.type)

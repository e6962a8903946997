"""The faces and the back of the playing cards."""

import functools

from cardtable.render.shapes import Box, Path, Piece, Point, Text, arc, curve, disc, moved, star
from cardtable.render.widgets import GOLD, INK, PAPER, blank_card
from kabooenv.render.text import rank_name
from kabooenv.view import UNSEEN

_RED, _BLUE, _PURPLE = "#c8323c", "#27467f", "#7248b5"


def _mirrored(right_half: list[Point]) -> list[Point]:
    return [*right_half, *((-x, y) for x, y in reversed(right_half))]


# Each suit is a few polygons within 1 of the origin.
_HEART = _mirrored(
    [*arc(0.47, -0.42, 0.48, 0.5, 190, 385), *curve((0.9, -0.2), (0.7, 0.25), (0, 1))]
)
_STEM = _mirrored(curve((0.05, 0.1), (0.08, 0.8), (0.38, 1)))
_LEAVES = [arc(x, y, 0.44, 0.44, 0, 360) for x, y in ((0, -0.55), (-0.5, 0.2), (0.5, 0.2))]
_SUITS = {
    "H": [_HEART],
    "D": [
        _mirrored([*curve((0, -1), (0.3, -0.4), (0.78, 0)), *curve((0.78, 0), (0.3, 0.4), (0, 1))])
    ],
    "S": [[(0.95 * x, -0.82 * y - 0.2) for x, y in _HEART], _STEM],
    "C": [*_LEAVES, arc(0, 0, 0.25, 0.25, 0, 360), _STEM],
}
_CROWNS = {  # a jack has a shield
    "J": _mirrored([(0, -0.8), (0.7, -0.55), (0.65, 0.2), (0, 0.9)]),
    "Q": [(-0.8, 0.6), (-1, -0.4), (-0.4, 0.1), (0, -0.7), (0.4, 0.1), (1, -0.4), (0.8, 0.6)],
    "K": _mirrored([(0, -0.8), (0.25, 0), (0.55, -0.6), (0.65, 0.05), (1.1, -0.4), (0.85, 0.6)]),
}


@functools.cache
def card(code: str) -> Piece:
    """A card with one large index, which stays legible at a third of its size."""
    if code == UNSEEN:
        return _back()
    if code[0] == "X":
        return (
            *blank_card(),
            Path(moved(star(5, 38, 16), 0, -12), _PURPLE),
            disc(0, -12, 7, GOLD),
            Text(0, 46, "JOKER", 21, _PURPLE, "serif"),
        )
    rank, suit = code[0], code[1]
    colour = _RED if suit in "HD" else INK
    crown = [Path(moved(_CROWNS[rank], 26, -42, 15), "#d9a32e")] if rank in _CROWNS else []
    return (
        *blank_card(),
        Box(0, 0, 91, 131, 6, colour + "26", 1.2),
        Text(-39, -40, rank_name(code), 46, colour, "serif", "start"),
        *crown,
        *(Path(moved(part, 6, 21, 30), colour) for part in _SUITS[suit]),
    )


def _back() -> Piece:
    lattice = (
        Path(moved(star(2, 8.5, 6.5), 15 * column, 10 * row), "#ffffff26")
        for row in range(-5, 6)
        for column in range(-2, 3)
        if (row + column) % 2 == 0
    )
    return (
        *blank_card(),
        Box(0, 0, 90, 130, 6, _BLUE),
        *lattice,
        Box(0, 0, 82, 122, 4, PAPER + "80", 1.2),
        disc(0, 0, 22, _BLUE),
        disc(0, 0, 20, GOLD, 1.5),
        Path(moved(star(4, 15, 5)), GOLD),
    )

"""What the pictures of all games share: the table, a mat for each seat, piles and captions."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from cardtable.render.english import SEAT_LETTERS
from cardtable.render.fonts import fitted, width_of, wrapped
from cardtable.render.shapes import HEIGHT, WIDTH, Box, Picture, Piece, Text, disc, reused
from cardtable.render.story import Scene

NIGHT, INK, PAPER, MIST, GOLD = "#14171d", "#22252c", "#fbf7ec", "#a9b2bf", "#f4c65a"
SEAT_COLOURS = (
    *("#6cc4f5", "#ff9d6b", "#b5e06c", "#f590c5"),
    *("#b8a1ff", "#ffe27a", "#63e0c8", "#ff6b6b"),
)
CARD_WIDTH, CARD_HEIGHT = 100, 140  # at scale 1

_TOP, _BOTTOM = 44, 650  # of the table
CENTRE_X, CENTRE_Y = WIDTH // 2, (_TOP + _BOTTOM) // 2
_MAT_HEIGHT, _MAT_TITLE, _MAT_GAP, _ROW_WIDTH = 184, 38, 12, 1036


class Area(NamedTuple):
    x: float  # of its centre
    y: float
    width: float
    height: float

    @property
    def left(self) -> float:
        return self.x - self.width / 2

    @property
    def top(self) -> float:
        return self.y - self.height / 2


class Tag(NamedTuple):
    text: str
    colour: str = MIST


@reused
def backdrop(picture: Picture) -> None:
    picture.put(0, 0, Box(WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT, 0, NIGHT))


@reused
def table(picture: Picture, cloth: str, rim: str) -> None:
    width, height = WIDTH - 24, _BOTTOM - _TOP
    picture.put(
        CENTRE_X,
        CENTRE_Y,
        Box(0, 0, width, height, 44, rim),
        Box(0, 0, width - 4, height - 4, 42, "#ffffff22", 1.5),
        Box(0, 0, width - 24, height - 24, 33, cloth),
        *(Box(0, 0, width - 24, height - 24, 33, "#00000018", depth) for depth in (2, 5, 9)),
    )


@reused
def heading(picture: Picture, title: str, status: str, viewpoint: str) -> None:
    picture.put(32, 22, Text(0, 0, title, 22, GOLD, "serif", "start"))
    after_title = 52 + width_of(title, 22, "serif")
    picture.put(after_title, 24, fitted(0, 0, status, 15, PAPER, 480, align="start"))
    picture.put(WIDTH - 32, 24, fitted(0, 0, viewpoint, 15, MIST, 380, align="end"))


def caption(picture: Picture, happened: str, asking: str) -> None:
    room = WIDTH - 64
    size = 18 if width_of(happened, 18) <= room else 14
    lines = [(line, size, PAPER) for line in wrapped(happened, size, room, 2 if asking else 3)]
    lines += [(asking, 15, GOLD)] if asking else []
    for at, (line, size, colour) in enumerate(lines):
        y = (_BOTTOM + HEIGHT) / 2 + (at - (len(lines) - 1) / 2) * (27 if len(lines) < 3 else 20)
        picture.put(CENTRE_X, y, fitted(0, 0, line, size, colour, room))


def mat(
    picture: Picture, scene: Scene[Any, Any], places: int, tags: Sequence[Tag], widest: float
) -> Area:
    """Draws the mat of a seat, lit if it is asked or has won. Returns the room below its name."""
    seat, view = scene.seat_at(places), scene.view
    area = _mat_area(seat, scene.rules.num_players, widest)
    won = places in view.winners
    all_tags = (*[Tag("WINNER", GOLD)] * won, *tags)
    _draw_mat(picture, area, seat, scene.names[seat], all_tags, won or view.asked == places)
    height = area.height - _MAT_TITLE - 8
    return Area(area.x, area.top + _MAT_TITLE + height / 2, area.width - 20, height)


@reused
def _draw_mat(
    picture: Picture, area: Area, seat: int, name: str, tags: tuple[Tag, ...], lit: bool
) -> None:
    picture.put(area.x, area.y, *_mat(area.width, lit))
    y, right = area.top + 21, area.left + area.width - 10
    for text, colour in tags:
        width = width_of(text, 11, "bold") + 14
        if right - width > area.left + 90:  # the first tags matter most, and so does the name
            picture.put(right - width / 2, y, *pill(text, colour))
            right -= width + 4
    room = right - area.left - 42
    title = fitted(19, 0, name, 15, PAPER, room, "bold", "start")
    picture.put(area.left + 22, y, *_badge(seat), title)


@functools.cache
def _mat_area(seat: int, players: int, widest: float) -> Area:
    """Seats go clockwise in two rows, from the lower left, and keep their place in every view."""
    above = (players + 1) // 2
    is_above = 1 <= seat <= above
    in_row = above if is_above else players - above
    column = seat - 1 if is_above else -seat % players
    width = min(widest, (_ROW_WIDTH + _MAT_GAP) // above - _MAT_GAP)
    x = CENTRE_X + (column - (in_row - 1) / 2) * (width + _MAT_GAP)
    from_centre = (_BOTTOM - _TOP - _MAT_HEIGHT) / 2 - 28
    return Area(x, CENTRE_Y + (-from_centre if is_above else from_centre), width, _MAT_HEIGHT)


def _mat(width: float, lit: bool) -> Piece:
    cloth = Box(0, 0, width, _MAT_HEIGHT, 16, "#00000048")
    if not lit:
        return cloth, Box(0, 0, width, _MAT_HEIGHT, 16, "#ffffff1c", 1)
    glow = Box(0, 0, width + 8, _MAT_HEIGHT + 8, 20, GOLD + "38", 4)
    return cloth, glow, Box(0, 0, width, _MAT_HEIGHT, 16, GOLD, 2)


def badge(scene: Scene[Any, Any], places: int) -> Piece:
    return _badge(scene.seat_at(places))


def _badge(seat: int) -> Piece:
    return disc(0, 0, 12, SEAT_COLOURS[seat]), Text(0, 0, SEAT_LETTERS[seat], 14, INK, "bold")


def pill(text: str, colour: str, ink: str = INK) -> Piece:
    width = width_of(text, 11, "bold") + 14
    return Box(0, 0, width, 19, 9.5, colour), Text(0, 0, text, 11, ink, "bold")


@functools.cache
def blank_card(colour: str = PAPER) -> Piece:
    return (
        Box(0, 3, CARD_WIDTH + 6, CARD_HEIGHT + 5, 12, "#00000026"),
        Box(0, 1, CARD_WIDTH + 2, CARD_HEIGHT + 3, 10, "#00000040"),
        Box(0, 0, CARD_WIDTH, CARD_HEIGHT, 9, colour),
    )


NO_CARD = (Box(0, 0, CARD_WIDTH, CARD_HEIGHT, 9, "#ffffff30", 2),)
CARD_GLOW = (
    Box(0, 0, CARD_WIDTH + 20, CARD_HEIGHT + 20, 18, GOLD + "50"),
    Box(0, 0, CARD_WIDTH + 10, CARD_HEIGHT + 10, 13, GOLD),
)


@reused
def draw_pile(picture: Picture, x: float, back: Piece, size: int, scale: float) -> None:
    picture.put(x, CENTRE_Y - 10, *NO_CARD, scale=scale)
    for layer in range(min(4, (size + 7) // 8)):
        picture.put(x - 2 * layer, CENTRE_Y - 10 - 2 * layer, *back, scale=scale)
    label(picture, x, f"draw pile {size}")


def discard_pile(picture: Picture, x: float, top: Sequence[Piece], size: int, scale: float) -> None:
    """`top` is the last few discards. Each keeps its own slant as others land on it."""
    _draw_discards(picture, x, tuple(top), size, scale)


@reused
def _draw_discards(
    picture: Picture, x: float, top: tuple[Piece, ...], size: int, scale: float
) -> None:
    picture.put(x, CENTRE_Y - 10, *NO_CARD, scale=scale)
    for depth, card in enumerate(top, start=size - len(top)):
        picture.put(x, CENTRE_Y - 10, *card, scale=scale, angle=(-5, 4, 0)[depth % 3])
    label(picture, x, f"discards {size}")


@reused
def label(picture: Picture, x: float, text: str, room: float = 124) -> None:
    """Words under something in the middle of the table."""
    picture.put(x, CENTRE_Y + 75, fitted(0, 0, text, 13, PAPER + "d0", room))

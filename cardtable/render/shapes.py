"""A picture as plain values: pieces made of shapes, and where each piece lies.

Units are pixels, y goes down, and a colour is "#rrggbb" or "#rrggbbaa".
"""

import functools
import math
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, Literal, NamedTuple, ParamSpec, TypeAlias

WIDTH, HEIGHT = 1120, 720

P = ParamSpec("P")
Point: TypeAlias = tuple[float, float]
Face: TypeAlias = Literal["plain", "bold", "serif"]
Align: TypeAlias = Literal["start", "middle", "end"]


class Box(NamedTuple):
    """A rounded rectangle about its centre: filled or, with `stroke`, outlined on its inside."""

    x: float
    y: float
    width: float
    height: float
    radius: float
    colour: str
    stroke: float = 0


class Path(NamedTuple):
    """A filled polygon or, with `stroke`, a line with round ends."""

    points: tuple[Point, ...]
    colour: str
    stroke: float = 0


class Text(NamedTuple):
    """One line, whose capitals are centred on `y`."""

    x: float
    y: float
    text: str
    size: float
    colour: str
    face: Face = "plain"
    align: Align = "middle"

    @property
    def baseline(self) -> float:
        return self.y + 0.365 * self.size


Shape: TypeAlias = Box | Path | Text
Piece: TypeAlias = tuple[Shape, ...]  # painted once, however often it is placed


class Placed(NamedTuple):
    piece: Piece
    x: int
    y: int
    scale: float
    angle: float  # degrees, clockwise


class Picture(list[Placed]):
    """Pieces, from the back to the front."""

    def put(self, x: float, y: float, *piece: Shape, scale: float = 1, angle: float = 0) -> None:
        self.append(Placed(piece, round(x), round(y), round(scale, 2), angle))


def reused(
    draw: Callable[Concatenate[Picture, P], None],
) -> Callable[Concatenate[Picture, P], None]:
    """For a part of a picture that follows from its arguments alone, and seldom changes.

    Given the same arguments again, it adds the very `Placed` objects that it made before.
    """

    @functools.lru_cache(maxsize=128)
    def part(*arguments: Any, **keywords: Any) -> Picture:
        picture = Picture()
        draw(picture, *arguments, **keywords)
        return picture

    @functools.wraps(draw)
    def add(picture: Picture, /, *arguments: Any, **keywords: Any) -> None:
        picture.extend(part(*arguments, **keywords))

    return add


def disc(x: float, y: float, radius: float, colour: str, stroke: float = 0) -> Box:
    return Box(x, y, 2 * radius, 2 * radius, radius, colour, stroke)


def arc(x: float, y: float, across: float, down: float, start: float, stop: float) -> list[Point]:
    """Points of an ellipse with these two radii, between angles in degrees from three o'clock."""
    angles = (math.radians(start + (stop - start) * step / 20) for step in range(21))
    return [(x + across * math.cos(angle), y + down * math.sin(angle)) for angle in angles]


def curve(start: Point, pull: Point, end: Point) -> list[Point]:
    """Points of a quadratic Bézier curve."""

    def along(t: float, axis: int) -> float:
        return (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * pull[axis] + t**2 * end[axis]

    return [(along(step / 16, 0), along(step / 16, 1)) for step in range(17)]


def star(spikes: int, outer: float, inner: float) -> list[Point]:
    corners = ((math.pi * at / spikes, inner if at % 2 else outer) for at in range(2 * spikes))
    return [(radius * math.sin(angle), -radius * math.cos(angle)) for angle, radius in corners]


def moved(
    points: Iterable[Point], x: float = 0, y: float = 0, scale: float = 1, angle: float = 0
) -> tuple[Point, ...]:
    """Points scaled and turned about the origin, which then moves to (x, y)."""
    cos, sin = scale * math.cos(math.radians(angle)), scale * math.sin(math.radians(angle))
    return tuple(
        (round(x + cos * px - sin * py, 2), round(y + sin * px + cos * py, 2)) for px, py in points
    )

"""Painting a picture with Pillow."""

import functools
import math

from PIL import Image, ImageChops, ImageColor, ImageDraw

from cardtable.render.fonts import font, width_of
from cardtable.render.shapes import HEIGHT, WIDTH, Box, Path, Picture, Piece, Shape, Text, moved

_FINE = 3  # Pillow does not smooth edges, so shapes are drawn this much larger and reduced
_ANCHORS = {"start": ("ls", 0.0), "middle": ("ms", 0.5), "end": ("rs", 1.0)}


def paint(picture: Picture) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT))
    for piece, x, y, scale, angle in picture:
        sprite, left, top = _sprite(piece, scale, angle)
        image.paste(sprite, (x + left, y + top), sprite)
    return image


@functools.lru_cache(maxsize=512)
def _sprite(piece: Piece, scale: float, angle: float) -> tuple[Image.Image, int, int]:
    """A piece as an image, and where its corner lies from the piece's origin."""
    frames = [_frame(shape, scale) for shape in piece]
    lefts, tops, rights, bottoms = zip(*frames, strict=True)
    left, top, right, bottom = min(lefts), min(tops), max(rights), max(bottoms)
    if angle:
        right = bottom = math.ceil(math.hypot(max(-left, right), max(-top, bottom)))
        left = top = -right
    sprite = Image.new("RGBA", (right - left, bottom - top))
    for shape, frame in zip(piece, frames, strict=True):
        sprite.alpha_composite(_layer(shape, scale, frame), (frame[0] - left, frame[1] - top))
    return sprite.rotate(-angle, Image.Resampling.BICUBIC), left, top


def _frame(shape: Shape, scale: float) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of the pixels that a shape may touch."""
    if isinstance(shape, Box):
        across, down, margin = shape.width / 2, shape.height / 2, 1.0
        xs, ys = [shape.x - across, shape.x + across], [shape.y - down, shape.y + down]
    elif isinstance(shape, Path):
        xs, ys = [x for x, _ in shape.points], [y for _, y in shape.points]
        margin = shape.stroke + 1
    else:
        width = width_of(shape.text, shape.size, shape.face)
        start = shape.x - width * _ANCHORS[shape.align][1]
        xs, ys, margin = [start, start + width], [shape.y], shape.size
    return (
        math.floor((min(xs) - margin) * scale),
        math.floor((min(ys) - margin) * scale),
        math.ceil((max(xs) + margin) * scale),
        math.ceil((max(ys) + margin) * scale),
    )


def _layer(shape: Shape, scale: float, frame: tuple[int, int, int, int]) -> Image.Image:
    left, top, right, bottom = frame
    mask = Image.new("L", ((right - left) * _FINE, (bottom - top) * _FINE))
    _trace(ImageDraw.Draw(mask), shape, -left * _FINE, -top * _FINE, scale * _FINE)
    layer = Image.new("RGBA", (right - left, bottom - top), ImageColor.getrgb(shape.colour))
    layer.putalpha(ImageChops.multiply(layer.getchannel("A"), mask.reduce(_FINE)))
    return layer


def _trace(pen: ImageDraw.ImageDraw, shape: Shape, x: float, y: float, zoom: float) -> None:
    """Draws a shape in white, with its origin at (x, y)."""
    if isinstance(shape, Text):
        at, anchor = (x + shape.x * zoom, y + shape.baseline * zoom), _ANCHORS[shape.align][0]
        pen.text(at, shape.text, 255, font(shape.face, shape.size * zoom), anchor)
    elif isinstance(shape, Box):
        for inset, ink in [(0.0, 255), (shape.stroke, 0)][: 2 if shape.stroke else 1]:
            across, down = shape.width / 2 - inset, shape.height / 2 - inset
            corners = [(shape.x - across, shape.y - down), (shape.x + across, shape.y + down)]
            (x0, y0), (x1, y1) = ((round(a), round(b)) for a, b in moved(corners, x, y, zoom))
            radius = max(0, round((shape.radius - inset) * zoom))
            pen.rounded_rectangle((x0, y0, max(x0, x1 - 1), max(y0, y1 - 1)), radius, ink)
    elif shape.stroke:
        points = moved(shape.points, x, y, zoom)
        pen.line(points, 255, round(shape.stroke * zoom))
        for point in points:
            pen.circle(point, shape.stroke * zoom / 2 - 0.5, 255)
    else:
        pen.polygon(moved(shape.points, x, y, zoom), 255)

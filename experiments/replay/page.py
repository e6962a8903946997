"""A record as one web page, which paints the same pictures as SVG."""

import base64
import gzip
import json
from collections import defaultdict
from collections.abc import Hashable
from itertools import count
from typing import Any

import jinja2

from cardtable.core.files import PathLike, atomic_write
from cardtable.render.english import SEAT_LETTERS, shown_names
from cardtable.render.fonts import width_of
from cardtable.render.screen import as_picture
from cardtable.render.shapes import HEIGHT, WIDTH, Box, Placed, Shape, Text
from cardtable.render.story import default_names
from experiments.replay.telling import Excerpt, check_seat
from experiments.terminal import progress_bar

MAX_STEPS = 10_000
_MOST_REMEMBERED = 5000


def write_page(excerpt: Excerpt, path: PathLike, seat: int | None = None) -> None:
    """The page has the view of the referee and of every seat. It opens on that of `seat`."""
    excerpt.check_length(MAX_STEPS, "a page")
    rules, seat = excerpt.record.rules, check_seat(excerpt.record, seat)
    names = shown_names(excerpt.record.players or default_names(rules))
    packed = gzip.compress(json.dumps(_story(excerpt), separators=(",", ":")).encode(), 6, mtime=0)
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    page = templates.get_template("page.html").render(
        title=rules.game.title,
        seats=list(zip(SEAT_LETTERS, names, strict=False)),
        first_view=0 if seat is None else seat + 1,
        size=(WIDTH, HEIGHT),
        story=base64.b64encode(packed).decode(),
    )
    atomic_write(path, page)


def _story(excerpt: Excerpt) -> dict[str, Any]:
    """Every view of every moment. Frames refer to placings by number, and those to pieces."""
    pieces, placings = _numbering(), _numbering()
    seats, steps = [None, *range(excerpt.record.rules.num_players)], excerpt.steps
    views: list[list[dict[str, Any]]] = [[] for _ in seats]

    # Most of a picture is the very objects of earlier ones, and hashing those again would be slow.
    # Each is kept beside its number, since an id is its object's only while that lives.
    met: dict[int, tuple[int, Placed]] = {}

    def meet(placed: Placed) -> tuple[int, Placed]:
        if len(met) > _MOST_REMEMBERED:
            met.clear()
        met[id(placed)] = placings[pieces[placed.piece], *placed[1:]], placed
        return met[id(placed)]

    with progress_bar() as bar:
        task = bar.add_task("Drawing", total=len(seats) * len(steps))
        for at, (seat, frames) in enumerate(zip(seats, views, strict=True)):
            for moment in excerpt.moments(seat):
                numbers = [(met.get(id(part)) or meet(part))[0] for part in as_picture(moment)]
                frames.append(
                    {
                        "step": moment.step,
                        "words": " ".join(moment.sentences),
                        "replies": (replies := excerpt.replies(moment)),
                        "aside": not (moment.news or replies),
                        "placings": numbers,
                    }
                )
                bar.update(task, completed=at * len(steps) + steps.index(moment.step) + 1)
    shapes = [[_element(shape) for shape in piece] for piece in pieces]
    return {"pieces": shapes, "placings": list(placings), "views": views}


def _numbering() -> dict[Any, int]:
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    return numbers


def _element(shape: Shape) -> tuple[str, dict[str, Any], str]:
    """The tag, attributes and text of an SVG element."""
    if isinstance(shape, Text):
        attributes = {
            "x": shape.x,
            "y": shape.baseline,
            "fill": shape.colour,
            "class": shape.face,
            "font-size": shape.size,
            "text-anchor": shape.align,
            # The reader's font may be another, and the text must still fit.
            "textLength": round(width_of(shape.text, shape.size, shape.face), 1),
            "lengthAdjust": "spacingAndGlyphs",
        }
        return "text", attributes, shape.text
    ink: dict[str, Any] = {"fill": shape.colour}
    if shape.stroke:
        ink = {"fill": "none", "stroke": shape.colour, "stroke-width": shape.stroke}
    if isinstance(shape, Box):
        # SVG centres a stroke on the edge, and a box has it inside.
        width, height = shape.width - shape.stroke, shape.height - shape.stroke
        corner = {"x": shape.x - width / 2, "y": shape.y - height / 2}
        radius = max(0, shape.radius - shape.stroke / 2)
        return "rect", {**corner, "width": width, "height": height, "rx": radius, **ink}, ""
    return "polyline", {"points": " ".join(f"{x:g},{y:g}" for x, y in shape.points), **ink}, ""

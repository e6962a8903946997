"""The `Rendering` of a game that brings none: its view's fields, and its actions' names."""

import inspect
from collections.abc import Iterator
from typing import Annotated, Any, TypeAlias, TypeVar, get_type_hints

from cardtable.core.text import printable, short_repr
from cardtable.render import widgets
from cardtable.render.english import Choice, columns
from cardtable.render.fonts import fitted
from cardtable.render.screen import Moment, Scene
from cardtable.render.shapes import WIDTH, Picture

T = TypeVar("T")
_BY_SEAT = "by seat"
BySeat: TypeAlias = Annotated[tuple[T, ...], _BY_SEAT]  # a view's field with an item for each seat

_TOLD_IN_WORDS = ("asked", "question", "winners", "recent")
_COMMANDS = ("hint", "rules", "help", "quit", "exit")  # of `cardtable play`
_MARGIN, _LABEL_WIDTH, _HEIGHT, _LEADING = 80, 200, 540, 52  # of a picture's rows


def primer(rules: Any) -> list[str]:
    """The docstring of the game's `Rules`, and their options."""
    told = inspect.cleandoc(rules.__doc__ or "")
    if not told or told.startswith(f"{type(rules).__name__}("):  # as `dataclass` makes one up
        told = f"{rules.game.title} does not tell its rules."
    options = ", ".join(f"{name}={short_repr(value)}" for name, value in rules.options().items())
    return [*(" ".join(part.split()) for part in told.split("\n\n")), f"The options: {options}."]


def status(scene: Scene) -> str:
    return "over" if scene.view.asked is None else "in play"


def table(scene: Scene) -> list[str]:
    return [f"  {line}" for rows in _tables(scene) for line in columns(rows)]


def question(scene: Scene) -> str:
    return f"to {printable(str(getattr(scene.view, 'question', 'act')))}"


def choice(scene: Scene, action: str) -> Choice:
    """An action is typed by its name, unless some name could be mistaken."""
    keys = [name.lower() for name in scene.rules.action_names]
    plain = all(
        printable(key) == key and key.split() == [key] and key not in _COMMANDS for key in keys
    )
    by_name = plain and len(set(keys)) == len(keys)
    return Choice(f"choose {printable(action)}", action if by_name else None)


def narrate_deal(scene: Scene) -> Iterator[str]:
    yield "The cards were dealt."


def narrate(before: Scene, after: Scene) -> Iterator[str]:
    move = after.view.recent[-1]
    yield f"{after.subject(move.seat)} chose {printable(move.action)}."
    if after.view.asked is None:
        yield f"{after.subjects(after.view.winners) if after.view.winners else 'Nobody'} won."


def single_round(rules: Any) -> None:
    """Rounds, if there are any, are not told apart."""


def draw(picture: Picture, moment: Moment) -> None:
    widgets.table(picture, cloth="#1d6552", rim="#5a3b28")
    rows = [row for rows in _tables(moment.scene) for row in rows]
    leading = min(_LEADING, _HEIGHT / max(1, len(rows)))
    size, top = round(0.5 * leading), widgets.CENTRE_Y - leading * (len(rows) - 1) / 2
    left = _MARGIN + _LABEL_WIDTH
    for at, (label, *cells) in enumerate(rows):
        y, ink = top + at * leading, widgets.PAPER if label else widgets.GOLD
        width = (WIDTH - _MARGIN - left) / len(cells)
        placed = [(left + column * width, cell, ink, width) for column, cell in enumerate(cells)]
        for x, text, colour, room in [(_MARGIN, label, widgets.MIST, _LABEL_WIDTH), *placed]:
            if text:
                picture.put(x, y, fitted(0, 0, text, size, colour, room - 12, align="start"))


def _tables(scene: Scene) -> tuple[list[list[str]], list[list[str]]]:
    """A row for each field of the view: the common ones, and those with a column for each seat."""
    common, by_seat, order = [], [], scene.in_seat_order
    for name, hint in get_type_hints(type(scene.view), include_extras=True).items():
        value, label = getattr(scene.view, name), name.replace("_", " ")
        if _BY_SEAT in getattr(hint, "__metadata__", ()):
            by_seat.append([label, *(_cell(value[places]) for places in order)])
        elif name not in _TOLD_IN_WORDS:
            common.append([label, _cell(value)])
    return common, by_seat and [["", *map(scene.name, order)], *by_seat]


def _cell(value: Any) -> str:
    if isinstance(value, tuple | list):
        return " ".join(map(_cell, value)) or "-"
    return "-" if value is None else printable(str(value))

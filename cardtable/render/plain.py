"""The `Rendering` of a game that brings none: its view's fields, and its actions' names."""

import dataclasses
import inspect
from collections.abc import Iterator
from typing import Annotated, Any, TypeAlias, TypeVar, get_type_hints

from cardtable.core.text import printable
from cardtable.render import widgets
from cardtable.render.english import Choice, columns
from cardtable.render.fonts import fitted
from cardtable.render.screen import Moment, Scene
from cardtable.render.shapes import WIDTH, Picture

T = TypeVar("T")
_BY_SEAT = "by seat"
BySeat: TypeAlias = Annotated[tuple[T, ...], _BY_SEAT]  # a view's field with an item for each seat

_TOLD_IN_WORDS = ("asked", "winners", "recent")
_COMMANDS = ("hint", "rules", "help", "quit", "exit")  # of `cardtable play`
_MARGIN, _HEIGHT, _LEADING = 80, 540, 52  # of a picture's rows


def primer(rules: Any) -> list[str]:
    """The docstring of the game's `Rules`."""
    told = inspect.cleandoc(rules.__doc__ or "")
    if not told or told.startswith(f"{type(rules).__name__}("):  # as `dataclass` makes one up
        return [f"{rules.game.title} does not tell its rules."]
    return [" ".join(paragraph.split()) for paragraph in told.split("\n\n")]


def status(scene: Scene) -> str:
    return "over" if scene.view.asked is None else "in play"


def table(scene: Scene) -> list[str]:
    return [f"  {line}" for line in columns(_rows(scene))]


def question(scene: Scene) -> str:
    return "to act"


def choice(scene: Scene, action: str) -> Choice:
    """An action is typed by its name, unless some name could be mistaken."""
    keys = [name.lower() for name in scene.rules.action_names]
    plain = all(key.isprintable() and key.split() == [key] and key not in _COMMANDS for key in keys)
    by_name = plain and len(set(keys)) == len(keys)
    return Choice(printable(action), action if by_name else None)


def narrate_deal(scene: Scene) -> Iterator[str]:
    yield "The cards were dealt."


def narrate(before: Scene, after: Scene) -> Iterator[str]:
    move = after.view.recent[-1]
    yield f"{after.subject(move.seat)} chose {printable(move.action)}."
    if after.view.winners:
        yield f"{after.subjects(after.view.winners)} won."


def single_round(rules: Any) -> None:
    """Rounds, if there are any, are not told apart."""


def draw(picture: Picture, moment: Moment) -> None:
    widgets.table(picture, cloth="#1d6552", rim="#5a3b28")
    rows = _rows(moment.scene)
    leading = min(_LEADING, _HEIGHT / len(rows))
    size, top = round(0.5 * leading), widgets.CENTRE_Y - leading * (len(rows) - 1) / 2
    for at, (name, *cells) in enumerate(rows):
        y, ink = top + at * leading, widgets.PAPER if at else widgets.GOLD
        width = (WIDTH - 2 * _MARGIN) / (1 + len(cells))
        picture.put(_MARGIN, y, fitted(0, 0, name, size, widgets.MIST, width - 12, align="start"))
        for column, cell in enumerate(cells, start=1):
            x = _MARGIN + column * width
            room = width - 12 if any(cells[column:]) else WIDTH - _MARGIN - x
            if cell:
                picture.put(x, y, fitted(0, 0, cell, size, ink, room, align="start"))


def _rows(scene: Scene) -> list[list[str]]:
    """A column for each seat, and a row for each field of the view."""
    players = scene.rules.num_players
    hints = get_type_hints(type(scene.view), include_extras=True)
    rows = [["", *map(scene.name, range(players))]]
    for field in dataclasses.fields(scene.view):
        value, label = getattr(scene.view, field.name), field.name.replace("_", " ")
        if _BY_SEAT in getattr(hints[field.name], "__metadata__", ()):
            rows.append([label, *map(_cell, value)])
        elif field.name not in _TOLD_IN_WORDS:
            rows.append([label, _cell(value), *[""] * (players - 1)])
    return rows


def _cell(value: Any) -> str:
    if isinstance(value, tuple | list):
        return " ".join(map(_cell, value)) or "-"
    return "-" if value is None else printable(str(value))

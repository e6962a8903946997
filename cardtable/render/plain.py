"""The `Rendering` of a game that brings none: its view's fields, and its actions' names."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from cardtable.core.text import printable
from cardtable.render import widgets
from cardtable.render.english import Choice, columns
from cardtable.render.fonts import fitted
from cardtable.render.shapes import WIDTH, Picture

_LINES, _LEADING = 18, 30  # of a picture


def primer(rules: Any) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in (rules.__doc__ or "").split("\n\n")]


def status(scene: Any) -> str:
    return "over" if scene.view.asked is None else "in play"


def table(scene: Any) -> list[str]:
    fields = (field.name for field in dataclasses.fields(scene.view))
    told = (name for name in fields if name not in ("asked", "recent"))
    return columns([(f"  {name}", printable(str(getattr(scene.view, name)))) for name in told])


def question(scene: Any) -> str:
    return "to act"


def choice(scene: Any, action: str) -> Choice:
    return Choice(f"play {action}", action)


def narrate_deal(scene: Any) -> Iterator[str]:
    yield "The cards were dealt."


def narrate(before: Any, after: Any) -> Iterator[str]:
    move = after.view.recent[-1]
    yield f"{after.subject(move.seat)} played {move.action}."


def single_round(rules: Any) -> None:
    """Rounds, if there are any, are not told apart."""


def draw(picture: Picture, moment: Any) -> None:
    widgets.table(picture, cloth="#1d6552", rim="#5a3b28")
    for at, line in enumerate(table(moment.scene)[:_LINES]):
        text = fitted(0, 0, line, 20, widgets.PAPER, WIDTH - 160, align="start")
        picture.put(80, 100 + at * _LEADING, text)

"""What a game says and draws, and how that makes a whole screen of text or a whole picture."""

from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias

from cardtable.render import story, widgets
from cardtable.render.english import Choice
from cardtable.render.shapes import Picture

Scene: TypeAlias = story.Scene[Any, Any]
Moment: TypeAlias = story.Moment[Any, Any]


class Rendering(Protocol):
    """A game's words and art, gathered in a module. Views must have `asked` and `recent`.

    It may have `is_tedious(scene)`, for the questions on which `play` offers to pass by itself. A
    game with a `memory` has `forget(view, slots)`, and its `primer` takes `remembers` too.
    """

    def primer(self, rules: Any) -> list[str]:
        """Paragraphs that teach the game, under these options, to somebody about to play."""

    def status(self, scene: Scene) -> str:
        """How far the game has come, in a few words."""

    def table(self, scene: Scene) -> list[str]:
        """The table, as lines of text."""

    def question(self, scene: Scene) -> str:
        """What completes "player_2 is asked ..."."""

    def choice(self, scene: Scene, action: str) -> Choice:
        """A legal action of the viewer, in words."""

    def narrate_deal(self, scene: Scene) -> Iterable[str]:
        """Sentences about the start of the game."""

    def narrate(self, before: Scene, after: Scene) -> Iterable[str]:
        """Sentences about one step."""

    def single_round(self, rules: Any) -> Any:
        """Rules under which the end of any round ends the game, or None if it does already."""

    def draw(self, picture: Picture, moment: Moment) -> None:
        """Draws the table, between the heading and the caption."""


def heading(scene: Scene) -> str:
    game = scene.rules.game
    return f"{game.title} · {game.rendering.status(scene)}"


def viewpoint(scene: Scene) -> str:
    return "the referee's view" if scene.referee else f"{scene.possessive(0)} view"


def asking(scene: Scene) -> str:
    """Who is asked what, or nothing at the end."""
    asked = scene.view.asked
    if asked is None:
        return ""
    question = scene.rules.game.rendering.question(scene)
    return f"{scene.subject(asked)} {'are' if scene.is_you(asked) else 'is'} asked {question}."


def as_text(scene: Scene, happened: Iterable[str] = (), asks: bool = True) -> str:
    """The table, what led to it, and the question."""
    parts = (
        f"{heading(scene)} · {viewpoint(scene)}",
        "\n".join(scene.rules.game.rendering.table(scene)),
        "\n".join(happened),
        asking(scene) * asks,
    )
    return "\n\n".join(filter(None, parts))


def as_picture(moment: Moment) -> Picture:
    scene, picture = moment.scene, Picture()
    game = scene.rules.game
    widgets.backdrop(picture)
    game.rendering.draw(picture, moment)
    widgets.heading(picture, game.title, game.rendering.status(scene), viewpoint(scene))
    widgets.caption(picture, " ".join(moment.sentences), asking(scene))
    return picture

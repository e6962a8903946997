"""A game as one seat, or the referee, follows it: a run of moments, each a scene and some words.

A game's text and art are handed scenes, never the state, so they have no card to give away.
"""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from cardtable.core.game import Rules
from cardtable.core.observer import Observer
from cardtable.core.state_array import StateArray
from cardtable.render.english import SEAT_LETTERS, listed, shown_names

V = TypeVar("V")
R = TypeVar("R", bound=Rules)


@dataclass(frozen=True)
class Scene(Generic[V, R]):
    """A view, and what to call its seats. As in the view, `places` count from the viewer."""

    view: V
    rules: R
    seat: int
    names: tuple[str, ...]  # by seat, not from the viewer
    referee: bool  # whether every card is face up
    addressed: bool  # whether the viewer is called "you"
    remembers: bool = True  # or else the view hides cards that the viewer has seen

    @property
    def in_seat_order(self) -> list[int]:
        """The places of seat 0, seat 1 and so on."""
        return [(seat - self.seat) % len(self.names) for seat in range(len(self.names))]

    def seat_at(self, places: int) -> int:
        return (self.seat + places) % len(self.names)

    def letter(self, places: int) -> str:
        return SEAT_LETTERS[self.seat_at(places)]

    def is_you(self, places: int | None) -> bool:
        return self.addressed and places == 0

    def name(self, places: int) -> str:
        return "you" if self.is_you(places) else self.names[self.seat_at(places)]

    def subject(self, places: int) -> str:
        """The name, to start a sentence."""
        return "You" if self.is_you(places) else self.name(places)

    def possessive(self, places: int) -> str:
        return "your" if self.is_you(places) else f"{self.name(places)}'s"

    def subjects(self, several: Sequence[int]) -> str:
        first, *others = sorted(several, key=self.seat_at)
        return listed([self.subject(first), *map(self.name, others)])


class Aside(str):
    """A sentence about a step that changed nothing, such as a pass. A short telling omits it."""


@dataclass(frozen=True, eq=False)
class Moment(Generic[V, R]):
    step: int  # actions played so far
    scene: Scene[V, R]
    before: Scene[V, R] | None  # None if nothing earlier is known
    sentences: tuple[str, ...]  # what led from `before` to `scene`

    @property
    def news(self) -> list[str]:
        return [sentence for sentence in self.sentences if not isinstance(sentence, Aside)]


def default_names(rules: Rules) -> list[str]:
    return [f"player_{seat}" for seat in range(rules.num_players)]


class Narrator:
    """Follows one game from a seat or, with `seat=None`, as the referee.

    With `memory="none"`, its scenes have only the faces that the observation does.
    """

    def __init__(
        self,
        rules: Rules,
        seat: int | None,
        players: Sequence[str] | None = None,
        addressed: bool = False,
        memory: str = "perfect",
    ) -> None:
        self._observer = Observer(rules, memory=memory) if memory == "none" else None
        self._rules, self._seat, self._addressed = rules, seat, addressed
        self._names = shown_names(players or default_names(rules))
        self._states: StateArray | None = None
        self._scene: Scene[Any, Any] | None = None

    def follow(self, states: StateArray) -> list[Moment[Any, Any]]:
        """What came of one more action: a moment, or two if a round ended. Call it at each step."""
        shown = [states]
        if self._states is not None and states.games["scored"][0]:
            shown[:0] = self._interlude(self._states, states)
        self._states = states.copy()
        return [self._moment(position) for position in shown]

    def follow_all(self, positions: Iterable[StateArray]) -> list[Moment[Any, Any]]:
        return [moment for states in positions for moment in self.follow(states)]

    def scene(self, states: StateArray) -> Scene[Any, Any]:
        seat, referee = self._seat or 0, self._seat is None
        view, remembers = states.view(seat, reveal=referee), True
        if self._observer and not referee and not states.over[0]:
            seen = self._observer.observations(states, seat)[0]
            slots, remembers = self._observer.layout["slots"].read(seen), False
            view = self._rules.game.rendering.forget(view, slots)
        return Scene(view, self._rules, seat, self._names, referee, self._addressed, remembers)

    def _interlude(self, before: StateArray, after: StateArray) -> list[StateArray]:
        """The end of a round, which the engine leaves at once for the next deal."""
        rules = self._rules.game.rendering.single_round(self._rules)
        if rules is None:
            return []
        ended = StateArray(rules, before.copy().games)
        action = rules.action_names.index(after.view(0).recent[-1].action)
        ended.play(np.array([action]), np.zeros((1, rules.num_players), np.float32))
        return [ended]

    def _moment(self, states: StateArray) -> Moment[Any, Any]:
        before, self._scene = self._scene, (scene := self.scene(states))
        rendering, step = self._rules.game.rendering, int(states.games["moves"][0])
        if before is not None and before.view.asked == 0 and not scene.remembers:
            # Its answer ended that glimpse.
            before = dataclasses.replace(before, view=rendering.forget(before.view, None))
        if before is not None:
            return Moment(step, scene, before, tuple(rendering.narrate(before, scene)))
        return Moment(step, scene, None, () if step else tuple(rendering.narrate_deal(scene)))

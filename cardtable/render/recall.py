"""What has happened since a seat last answered, told by playing that stretch again.

It takes the true game, so it is done on the referee's side, and only the sentences cross over.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from cardtable.core.game import Rules
from cardtable.core.history import Events, History, Position
from cardtable.core.state_array import StateArray
from cardtable.render.screen import as_text
from cardtable.render.story import Narrator

UNKNOWN = "What happened earlier is not known."


class Sealed:
    """Events that a player may hold: no field leads to the true game, nor does a pickle."""

    __slots__ = ("_told",)
    _told: tuple[str, ...]
    # By id, since a WeakKeyDictionary would take several times as long, for every seat.
    _sources: ClassVar[dict[int, tuple[Any, ...]]] = {}

    def __init__(self, tell: Callable[..., Sequence[str]], *arguments: Any) -> None:
        self._sources[id(self)] = tell, arguments

    def __del__(self) -> None:
        self._sources.pop(id(self), None)

    def __call__(self) -> tuple[str, ...]:
        if not hasattr(self, "_told"):
            tell, arguments = self._sources[id(self)]
            self._told = tuple(tell(*arguments))
        return self._told

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial, (tuple, self())

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def recall(
    states: StateArray,
    row: int,
    seat: int,
    memory: str = "perfect",
    players: Sequence[str] | None = None,
) -> Events:
    """The events up to now, however the game goes on. Nothing is done until they are wanted."""
    history = states.keep_histories()[row]
    return Sealed(_events, states.rules, history, len(history.actions), seat, memory, players)


def _events(
    rules: Rules, history: History, stop: int, seat: int, memory: str, players: Sequence[str] | None
) -> list[str]:
    answered = _last_answer(rules, history, stop, seat)
    narrator = Narrator(rules, seat, players, addressed=True, memory=memory)
    positions = _replay(rules, history, answered or history.start, stop)
    (first,) = narrator.follow(next(positions))
    if answered:
        events = []
    elif seat in history.earlier:
        events = list(history.earlier[seat]())
    else:
        events = [UNKNOWN] if first.step else list(first.sentences)
    for states in positions:
        *showdowns, now = narrator.follow(states)
        for showdown in showdowns:
            events += showdown.sentences
            if not states.over[0]:  # the next deal has cleared that table away
                events.append(as_text(showdown.scene))
        events += now.sentences
    return events


def _last_answer(rules: Rules, history: History, stop: int, seat: int) -> Position | None:
    """Where the seat was last asked, and answered for itself, before step `stop`."""
    found = history.last_answers.get(seat)
    if found and found.step >= stop:
        found = None
    start = found or history.start
    for step, states in zip(
        range(start.step, stop), _replay(rules, history, start, stop), strict=False
    ):
        if states.games["asked"][0] == seat and step not in history.forced:
            found = states.position(0, step)
    if found:
        history.last_answers[seat] = found
    return found


def _replay(rules: Rules, history: History, start: Position, stop: int) -> Iterator[StateArray]:
    """One game, yielded at `start` and again after each action."""
    states, rewards = StateArray.at(rules, start), np.zeros((1, rules.num_players), np.float32)
    yield states
    for action in history.actions[start.step : stop]:
        states.play(np.array([action]), rewards)
        yield states

"""Perfect recall: all that a seat has seen of a game, in order, as one string."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from cardtable.core.state_array import StateArray

_type_hints = functools.cache(get_type_hints)


class InformationState(NamedTuple):
    """A line for a seat's first view, then one for each action and what it changed in the view."""

    seat: int
    text: str
    states: StateArray  # where the text ends; never changed
    view: Any  # of those
    played: int = 0  # the actions between the `first` position and that one

    @classmethod
    def first(cls, states: StateArray, seat: int) -> "InformationState":
        view = states.view(seat)
        return cls(seat, describe(view, seat), states, view)

    def after(self, actions: Sequence[int]) -> "InformationState":
        """`actions` are all since the first position, those that the text has already too."""
        if len(actions) == self.played:
            return self
        states, lines = self.states.copy(), [self.text]
        rewards, view = np.zeros((1, states.rules.num_players), np.float32), self.view
        for action in actions[self.played :]:
            states.play([action], rewards)
            before, view = view, states.view(self.seat)
            words = [f"{view.recent[-1].seat}>{view.recent[-1].action}"]
            for name in _fields(view):
                if (old := getattr(before, name)) != (new := getattr(view, name)):
                    words += _changes(name, old, new)
            lines.append(" ".join(words))
        return InformationState(self.seat, "\n".join(lines), states, view, len(actions))


def describe(view: Any, seat: int) -> str:
    """A seat's view, on one line."""
    fields = (f"{name}={_spelt(getattr(view, name))}" for name in _fields(view))
    return " ".join([f"player_{seat}", *fields])


def _fields(view: Any) -> list[str]:
    kind: Any = type(view)
    return [name for name in _type_hints(kind) if name != "recent"]


def _changes(name: str, old: Any, new: Any) -> Iterator[str]:
    if type(old) is type(new) is tuple and old:
        if new[: len(old)] == old:
            yield f"{name}+={_spelt(new[len(old) :])}"
            return
        if len(old) == len(new):
            for at, (was, now) in enumerate(zip(old, new, strict=True)):
                if was != now:
                    yield from _changes(f"{name}[{at}]", was, now)
            return
    yield f"{name}={_spelt(new)}"


def _spelt(value: Any) -> str:
    return repr(value).replace(", ", ",")

"""Perfect recall: all that a seat has seen of a game, in order, as one string."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, get_type_hints

import numpy as np

from cardtable.core.state_array import StateArray

Look: TypeAlias = Callable[[StateArray, int], dict[str, Any]]  # what a seat sees, by name

_type_hints = functools.cache(get_type_hints)


def by_view(states: StateArray, seat: int, reveal: bool = False) -> dict[str, Any]:
    view = states.view(seat, reveal)
    kind: Any = type(view)
    return {name: getattr(view, name) for name in _type_hints(kind) if name != "recent"}


def by_observation(states: StateArray, seat: int) -> dict[str, Any]:
    """For listed deals. One stands for many, so the suits in its view would tell of other cards."""
    entries = tuple(states.observations(seat)[0].tolist())
    return {name: entries[section.slice] for name, section in states.rules.layout.items()}


class InformationState(NamedTuple):
    """A line for what a seat first sees, then one for each action and what it changed in that."""

    seat: int
    look: Look
    text: str
    states: StateArray  # where the text ends; never changed
    seen: dict[str, Any]  # of those
    played: int = 0  # the actions between the `first` position and that one

    @classmethod
    def first(cls, states: StateArray, seat: int, look: Look) -> "InformationState":
        seen = look(states, seat)
        return cls(seat, look, describe(seen, seat), states, seen)

    def after(self, actions: Sequence[int]) -> "InformationState":
        """`actions` are all since the first position, those that the text has already too."""
        if len(actions) == self.played:
            return self
        states, lines, seen, rules = self.states.copy(), [self.text], self.seen, self.states.rules
        rewards = np.zeros((1, rules.num_players), np.float32)
        for action in actions[self.played :]:
            mover = (states.asked[0] - self.seat) % rules.num_players
            states.play([action], rewards)
            before, seen = seen, self.look(states, self.seat)
            words = [f"{mover}>{rules.action_names[action]}"]
            for name, new in seen.items():
                if before[name] != new:
                    words += _changes(name, before[name], new)
            lines.append(" ".join(words))
        return self._replace(text="\n".join(lines), states=states, seen=seen, played=len(actions))


def describe(seen: dict[str, Any], seat: int) -> str:
    """What a seat sees, on one line."""
    return " ".join([f"player_{seat}", *(f"{name}={_spelt(seen[name])}" for name in seen)])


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

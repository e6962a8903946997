"""How one game came to where it is, so that it can be told in words."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

# What a seat has been told: before its last answer, and from that answer on. Worked out if wanted.
Events: TypeAlias = Callable[[], Sequence[Sequence[str]]]


class Position(NamedTuple):
    step: int  # how many of the history's actions lead here
    state: bytes
    notes: bytes | None


class History:
    """A true position, and the actions since. It only grows, so its length names a moment."""

    def __init__(self, start: Position) -> None:
        self.start = start
        self.actions = bytearray()
        self.forced: set[int] = set()  # the steps that were answered for a seat, unasked
        self.earlier: dict[int, Events] = {}  # what a seat knows of the time before `start`
        self.logs: dict[Any, Any] = {}  # what has been told already. Copies share it

    def add(self, actions: Sequence[int], forced: bool) -> None:
        self.actions.extend(actions)
        if forced:
            self.mark_forced(len(actions))

    def mark_forced(self, latest: int = 1) -> None:
        self.forced.update(range(len(self.actions) - latest, len(self.actions)))

    def copy(self) -> "History":
        twin = History(self.start)
        twin.actions, twin.forced = self.actions.copy(), self.forced.copy()
        twin.earlier, twin.logs = self.earlier, self.logs
        return twin

    def __deepcopy__(self, memo: Any) -> "History":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return History.from_data, (self.as_data(),)

    def as_data(self) -> dict[str, Any]:
        """Built-in values only, for a pickle."""
        return {
            "start": (self.start.state, self.start.notes),
            "actions": bytes(self.actions),
            "forced": sorted(self.forced),
            "earlier": {seat: events_as_data(events) for seat, events in self.earlier.items()},
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "History":
        history = cls(Position(0, *data["start"]))
        history.actions, history.forced = bytearray(data["actions"]), set(data["forced"])
        history.earlier = {seat: events_from_data(told) for seat, told in data["earlier"].items()}
        return history


def events_as_data(events: Events) -> list[list[str]]:
    return [list(map(str, sentences)) for sentences in events()]


def events_from_data(told: Sequence[Sequence[str]]) -> Events:
    return functools.partial(tuple, told)

"""How one game came to where it is, so that it can be told in words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

Events: TypeAlias = Callable[[], Sequence[str]]  # sentences that are worked out only if wanted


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
        self.last_answers: dict[int, Position] = {}  # by seat, so that a replay need not start over

    def add(self, actions: Sequence[int], forced: bool) -> None:
        self.actions.extend(actions)
        if forced:
            self.mark_forced(len(actions))

    def mark_forced(self, latest: int = 1) -> None:
        self.forced.update(range(len(self.actions) - latest, len(self.actions)))

    def copy(self) -> "History":
        twin = History(self.start)
        twin.actions, twin.forced = self.actions.copy(), self.forced.copy()
        twin.earlier, twin.last_answers = self.earlier, self.last_answers.copy()
        return twin

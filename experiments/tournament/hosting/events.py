"""`seat.events()` in a bot's process, which has no true game and so must ask the referee.

Only a bot that reads its text pays for that.
"""

import pickle
import threading
from collections.abc import Sequence
from typing import BinaryIO, NamedTuple

from cardtable.render.recall import UNKNOWN
from experiments.tournament.hosting.clock import Clock


class EventsWanted(NamedTuple):
    """Sent in the place of a reply. The referee answers it, and waits on."""

    question: int  # the referee's number for a question that it put to this bot


class EventLine:
    def __init__(self, calls: BinaryIO, replies: BinaryIO, clock: Clock) -> None:
        self._calls, self._replies, self._clock = calls, replies, clock
        self._lock, self._is_open = threading.Lock(), False  # the bot may have threads

    def __enter__(self) -> None:
        """The referee listens only while it waits for an action."""
        self._is_open = True

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_open = False

    def fetch(self, question: int) -> Sequence[str]:
        with self._clock.stopped(), self._lock:
            if not self._is_open:
                return [UNKNOWN]
            self._replies.write(pickle.dumps((EventsWanted(question), False)))
            self._replies.flush()
            return pickle.load(self._calls)

"""Telling the user, and the program, that code is being compiled."""

import functools
import sys
import threading
from collections.abc import Callable
from typing import Any

from numba.core import event  # Numba's documented interface for this


def announce_compiling(function: Any) -> None:
    """Names, on a terminal or in a notebook, a kernel and the game or bot that it is for."""
    if sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules):
        _explain_once()
        modules = dict.fromkeys(module.__name__ for module in function.__compiled__)
        _say(f"  {function.__name__} ({', '.join(modules) or function.__module__})")


@functools.cache
def _explain_once() -> None:
    _say("compiling for this machine, some seconds a line; later runs start at once")


def _say(text: str) -> None:
    print(f"cardtable: {text}", file=sys.stderr, flush=True)


def when_compiling(begin: Callable[[], None], end: Callable[[], None]) -> None:
    """From now on, calls `begin` and `end` around each compilation or load from a cache.

    That includes a user's own Numba functions. The calls come in the thread that is held up, and
    in pairs that do not nest.
    """
    event.register("numba:compiler_lock", _Listener(begin, end))


class _Listener(event.Listener):
    def __init__(self, begin: Callable[[], None], end: Callable[[], None]) -> None:
        self._begin, self._end, self._thread = begin, end, threading.local()

    def on_start(self, event: Any) -> None:
        self._thread.depth = getattr(self._thread, "depth", 0) + 1
        if self._thread.depth == 1:
            self._begin()

    def on_end(self, event: Any) -> None:
        depth = getattr(self._thread, "depth", 0)  # 0 if it began before we listened
        self._thread.depth = max(depth - 1, 0)
        if depth == 1:
            self._end()

"""The time limit of a user's bot, kept inside the bot's own process."""

import contextlib
import faulthandler
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from cardtable.compiler import when_compiling

GRACE_SECONDS = 1.0
LINGER_SECONDS = 0.1  # for which one watchdog serves call after call
_HAS_ALARM = hasattr(signal, "setitimer")  # Windows has only the watchdog


class Overrun(BaseException):
    """Not an `Exception`, which the bot might catch."""


class Clock:
    """Interrupts a call that takes too long, and stands still while Numba compiles.

    An alarm raises `Overrun` in Python code. If the call goes on regardless, as C code does,
    faulthandler's watchdog writes the stack to `last_words` and ends the process. That needs
    neither the GIL nor a living parent, so a bot that hangs never outlasts its tournament.
    """

    def __init__(self, last_words: BinaryIO) -> None:
        self.seconds = 0.0  # of the latest call
        self._last_words = last_words
        self._limit: float | None = None
        self._since: float | None = None
        self._deadline = 0.0  # of the watchdog
        self._stops = 0
        when_compiling(self._stop, self._restart)
        if _HAS_ALARM:
            signal.signal(signal.SIGALRM, self._ring)

    @contextlib.contextmanager
    def running(self, limit: float) -> Iterator[None]:
        try:
            self._start(limit)
            yield
        finally:
            self._finish()
            self.rest()
        self._check(limit)

    def time(self, limit: float, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls it as if `running`, but leaves the watchdog for the next call, or for `rest`.

        To start one starts a thread, which takes longer than all the rest of a quick decision.
        """
        try:
            self._start(limit)
            result = function(*arguments)
        finally:
            self._finish()
        self._check(limit)
        return result

    def rest(self) -> None:
        """Calls off the watchdog. After `time`, the next call has `LINGER_SECONDS` to begin."""
        faulthandler.cancel_dump_traceback_later()
        self._deadline = 0.0

    def _start(self, limit: float) -> None:
        self.seconds, self._limit = 0.0, limit
        self._resume()

    def _finish(self) -> None:
        self._pause()
        self._limit = None
        if self._deadline < time.perf_counter() + GRACE_SECONDS:
            self.rest()

    def _check(self, limit: float) -> None:
        if self.seconds > limit:
            raise Overrun(f"it took {self.seconds:.3g} s, and the limit is {limit:g} s")

    @contextlib.contextmanager
    def stopped(self) -> Iterator[None]:
        self._stop()
        try:
            yield
        finally:
            self._restart()

    def is_ticking(self) -> bool:
        return self._since is not None

    def _stop(self) -> None:
        if threading.current_thread() is threading.main_thread():
            self._stops += 1
            self._pause()
            self.rest()

    def _restart(self) -> None:
        if threading.current_thread() is threading.main_thread():
            self._stops -= 1
            if not self._stops:
                self._resume()

    def _resume(self) -> None:
        if self._limit is None:
            return
        left = max(self._limit - self.seconds, 1e-6)
        patience, now = left + GRACE_SECONDS + LINGER_SECONDS, time.perf_counter()
        if not 0 <= now + patience - self._deadline <= LINGER_SECONDS:
            faulthandler.dump_traceback_later(patience, file=self._last_words, exit=True)
            self._deadline = now + patience
        self._since = time.perf_counter()
        if _HAS_ALARM:
            signal.setitimer(signal.ITIMER_REAL, left)

    def _pause(self) -> None:
        since, self._since = self._since, None
        if since is not None:
            self.seconds += time.perf_counter() - since
        if _HAS_ALARM:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _ring(self, *_: Any) -> None:
        if self._since is not None:
            raise Overrun(f"no answer within the limit of {self._limit:g} s")

"""Time limits for a user's code. They count thinking, and not the time that Numba compiles."""

import contextlib
import os
import queue
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from cardtable.compiler import when_compiling

_local = threading.local()


class LateError(Exception):
    pass


class Clock:
    """Seconds that pass only while nothing has stopped it."""

    def __init__(self) -> None:
        self.stops, self._lock = 0, threading.RLock()
        self._skipped = self._stopped_at = 0.0

    def now(self) -> float:
        with self._lock:
            return (self._stopped_at if self.stops else time.perf_counter()) - self._skipped

    def stop(self) -> None:
        with self._lock:
            if not self.stops:
                self._stopped_at = time.perf_counter()
            self.stops += 1

    def resume(self) -> None:
        with self._lock:
            self.stops -= 1
            if not self.stops:
                self._skipped += time.perf_counter() - self._stopped_at

    @contextlib.contextmanager
    def stopped(self) -> Iterator[None]:
        self.stop()
        try:
            yield
        finally:
            self.resume()


clock = Clock()
when_compiling(clock.stop, clock.resume)


def call_within(seconds: float | None, function: Callable[..., Any], *arguments: Any) -> Any:
    """On any system, from any thread. A late call cannot be stopped, so its thread is left."""
    if seconds is None:
        return function(*arguments)
    worker = vars(_local).pop("worker", None)
    if worker is None or worker.pid != os.getpid():
        worker = _Worker()
    deadline = clock.now() + seconds
    worker.calls.put((function, arguments))
    while (left := deadline - clock.now()) > 0:
        try:
            result, error = worker.replies.get(timeout=left)
        except queue.Empty:
            continue
        _local.worker = worker
        if error is not None:
            raise error
        return result
    raise LateError(f"no answer within the limit of {seconds:g} s")


class _Worker:
    def __init__(self) -> None:
        self.calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.pid = os.getpid()
        threading.Thread(target=_serve, args=(self.calls, self.replies), daemon=True).start()
        weakref.finalize(self, self.calls.put, None).atexit = False


def _serve(calls: queue.SimpleQueue[Any], replies: queue.SimpleQueue[Any]) -> None:
    for function, arguments in iter(calls.get, None):
        try:
            replies.put((function(*arguments), None))
        except BaseException as error:
            replies.put((None, error))

"""Calling a user's function with a time limit, on any system and from any thread."""

import os
import queue
import threading
import weakref
from collections.abc import Callable
from typing import Any

_local = threading.local()


class LateError(Exception):
    pass


def call_within(seconds: float | None, function: Callable[..., Any], *arguments: Any) -> Any:
    """A call that is late cannot be stopped, so its thread is left behind."""
    if seconds is None:
        return function(*arguments)
    worker = vars(_local).pop("worker", None)
    if worker is None or worker.pid != os.getpid():
        worker = _Worker()
    worker.calls.put((function, arguments))
    try:
        result, error = worker.replies.get(timeout=seconds)
    except queue.Empty:
        raise LateError from None
    _local.worker = worker
    if error is not None:
        raise error
    return result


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

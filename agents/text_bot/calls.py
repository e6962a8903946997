"""Calling a model: many calls at once, each retried for as long as the service may recover.

They run on one event loop in a thread of its own. So a caller needs no loop, may be inside one (as
in a notebook), and an async client always finds the loop on which it opened its connections.
"""

import asyncio
import functools
import inspect
import logging
import os
import queue
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from cardtable.core.text import printable, short_repr

T = TypeVar("T")
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 60  # seconds between attempts
_SILENT_FAILURES = 2  # of one call. After more, the user hears why nothing moves
_STARTING = threading.Lock()


class ServiceError(RuntimeError):
    """The function that calls a model keeps failing. That is no fault of the model's play."""


class _Background:
    """The loop, and threads for plain functions. Unlike a pool's, they do not delay an exit."""

    def __init__(self) -> None:
        self.loop, self._idle = asyncio.new_event_loop(), threading.Semaphore(0)
        self._calls = queue.SimpleQueue[tuple[Future[Any], Callable[[str], Any], str]]()
        threading.Thread(target=self.loop.run_forever, name="TextBot", daemon=True).start()

    def in_thread(self, function: Callable[[str], T], prompt: str) -> asyncio.Future[T]:
        self._calls.put((future := Future[T](), function, prompt))
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._serve, daemon=True).start()
        return asyncio.wrap_future(future)

    def _serve(self) -> None:
        while True:
            _run(*self._calls.get())
            self._idle.release()


def _run(future: Future[T], function: Callable[[str], T], prompt: str) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function(prompt))
        except StopIteration as error:  # which asyncio cannot pass on
            future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            future.set_exception(error)


@functools.cache
def _background(process: int) -> _Background:
    """One for each process, since a fork has no threads."""
    return _Background()


def in_background(work: Coroutine[Any, Any, T]) -> Future[T]:
    with _STARTING:
        loop = _background(os.getpid()).loop
    return asyncio.run_coroutine_threadsafe(work, loop)


async def reply_to(
    prompt: str, complete: Callable[[str], Any], name: str, timeout: float | None, retries: int
) -> str:
    import tenacity

    def announce(call: tenacity.RetryCallState) -> None:
        if call.attempt_number > _SILENT_FAILURES and call.outcome:
            fault, wait = _told(call.outcome.exception()), call.upcoming_sleep
            logging.getLogger(__name__).warning("%s: %s. Retrying in %.0f s", name, fault, wait)

    retrying = tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception_type(Exception),
        wait=tenacity.wait_exponential(_FIRST_WAIT, _LONGEST_WAIT)
        + tenacity.wait_random(0, _FIRST_WAIT),
        stop=tenacity.stop_after_attempt(1 + retries),
        before_sleep=announce,
        reraise=True,
    )
    try:
        reply: Any = await retrying(_call, complete, prompt, timeout)
    except (Exception, SystemExit) as error:  # the latter would end the loop
        raise ServiceError(f"bot {name!r} got no reply: {_told(error)}") from error
    if not isinstance(reply, str | None):
        raise ServiceError(f"bot {name!r} must return the reply's text, not {short_repr(reply)}")
    return reply or ""  # clients give None for a model that refused, or ran out of tokens


async def _call(complete: Callable[[str], Any], prompt: str, timeout: float | None) -> Any:
    try:
        async with asyncio.timeout(timeout) as limit:
            reply = await _background(os.getpid()).in_thread(complete, prompt)
            return await reply if inspect.isawaitable(reply) else reply
    except TimeoutError:
        if not limit.expired():
            raise
        raise TimeoutError(f"nothing came in {timeout:g} s; to allow more, set timeout") from None


def _told(error: BaseException | None) -> str:
    return printable(f"{type(error).__name__}: {error!s:.500}")

"""Where games are played: in this process, in local processes, or on a Dask cluster."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Any

from experiments.tournament.plan import Plan
from experiments.tournament.playing.worker import dismiss
from experiments.tournament.referee import Referee


class WorkerPool(Executor):
    """An executor that knows its size, and goes on after a worker has died."""

    losses: tuple[type[BaseException], ...] = ()  # what a task raises if its worker died
    capacity: int = 1  # tasks to have under way: with a spare for each worker, none waits


class ThisProcess(WorkerPool):
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(fn(*args, **kwargs))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        dismiss(self._plan.token)


class LocalPool(WorkerPool):
    losses = (BrokenExecutor,)

    def __init__(self, workers: int, plan: Plan) -> None:
        Referee(plan).close()  # compiles once, so that each worker only reads the cache
        self._workers, self.capacity = workers, 2 * workers
        self._context = multiprocessing.get_context("spawn")
        self._lifeline, self._own_end = self._context.Pipe(duplex=False)
        self._executor = self._start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        try:
            return self._executor.submit(fn, *args, **kwargs)
        except BrokenExecutor:
            self._executor.shutdown()
            self._executor = self._start()
            return self._executor.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._own_end.close()
        self._executor.shutdown(wait)
        self._lifeline.close()

    def _start(self) -> Executor:
        return ProcessPoolExecutor(self._workers, self._context, _hold_on, (self._lifeline,))


def _hold_on(lifeline: Any) -> None:
    """Makes a worker end at once when the tournament does, by `kill -9` too, and only then."""

    def wait() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()

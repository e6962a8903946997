"""Where games are played: in this process, in local processes, or on a Dask cluster."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Any

from experiments.extras import require
from experiments.tournament.plan import Plan
from experiments.tournament.referee import Referee
from experiments.tournament.settings import Settings
from experiments.tournament.worker import dismiss

_CONNECT_SECONDS = 10


class Pool(Executor):
    """An executor that knows its size, and goes on after a worker has died."""

    losses: tuple[type[BaseException], ...] = ()  # what a task raises if its worker died
    capacity: int = 1  # tasks to have under way: with a spare for each worker, none waits


def open_pool(settings: Settings, plan: Plan) -> Pool:
    if settings.cluster is not None:
        return DaskPool(settings.cluster, plan)
    workers = min(settings.workers or _cores(), plan.deals)
    return ThisProcess(plan) if workers == 1 else LocalPool(workers, plan)


class ThisProcess(Pool):
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(fn(*args, **kwargs))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        dismiss(self._plan.id)


class LocalPool(Pool):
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


class DaskPool(Pool):
    def __init__(self, address: str, plan: Plan) -> None:
        require("cluster", "distributed")
        import distributed

        library: Any = distributed
        try:
            self._client = library.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ValueError(f"no Dask scheduler answers at {address!r}: {error}") from None
        self._executor: Executor = self._client.get_executor(pure=False)
        self._plan, self.losses = plan, (distributed.KilledWorker,)

    @property
    def capacity(self) -> int:  # type: ignore[override]
        """Workers may come and go."""
        return 2 * max(1, sum(self._client.nthreads().values()))

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._executor.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._client, contextlib.suppress(OSError):
            self._executor.shutdown(wait=False)
            self._client.run(dismiss, self._plan.id, on_error="ignore")


def _hold_on(lifeline: Any) -> None:
    """Makes a worker end at once when the tournament does, by `kill -9` too, and only then."""

    def wait() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

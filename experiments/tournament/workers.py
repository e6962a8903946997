"""Where games are played: in this process, in local processes, or on a Dask cluster."""

import contextlib
import os
import sys
import time
import uuid
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent import futures
from concurrent.futures import Future

from cardtable.core.extras import require
from experiments.tournament.chunk import Chunk, LostWorkerError
from experiments.tournament.plan import Kind, Plan
from experiments.tournament.pools import LocalPool, Pool, Timed, installed_code, timed_task, work
from experiments.tournament.referee import Referee, Task
from experiments.tournament.settings import MAX_WORKERS, Settings

CHUNK_SECONDS = 1.0
MAX_CHUNK_DEALS = 4096  # whose states then stay in the processor's cache
POLICY_DEALS, _SLOW_POLICY_DEALS = 512, 16  # the second beside a slow bot
_GROWTH = 4
_TRIAL_SECONDS, _LONG_SECONDS = 2.0, 10.0  # by default, a run spreads if it then has so long to go
_MOST_WORKERS = 61 if sys.platform == "win32" else MAX_WORKERS  # Windows can wait on no more
_MAX_LOSSES = 5


class Workers:
    """Cuts tasks into chunks of about a second's work, and has them played."""

    def __init__(self, settings: Settings) -> None:
        self.referee, self._token = Referee(settings.rules), uuid.uuid4().hex
        self._count, self._pool = settings.workers, _on_cluster(settings.cluster, self._token)
        if type(settings.rules).__module__ == "__main__":  # a game that no worker could import
            self._count = 1
        self._sizes: dict[frozenset[str], int] = {}  # by the slow bots of a table

    def close(self) -> None:
        self.referee.close()
        if self._pool:
            self._pool.close()

    def do(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, Chunk]]:
        """Each part of each task, with its games, in the order in which they finish."""
        free, here, talking = deque[Task](), deque[Task](), deque[Task]()
        for task in tasks:
            if task.table.has(Kind.TEXT) and not task.stored:
                talking.append(task)
            elif any(entrant.here is not None for entrant in task.table.entrants):
                here.append(task)
            else:
                free.append(task)
        yield from self._do_here(free, until_spread=True)
        if self._pool:
            yield from self._do_on(self._pool, free)
        yield from self._do_here(here)
        if talking:
            yield from self._talk(talking)

    def _do_here(
        self, waiting: deque[Task], until_spread: bool = False
    ) -> Iterator[tuple[Task, Chunk]]:
        began, left, done = time.monotonic(), sum(len(task.deals) for task in waiting), 0
        while waiting:
            if until_spread and self._spread(waiting, time.monotonic() - began, done / left):
                return
            task = self._take(waiting)
            yield task, self._learn(task, timed_task(self.referee, task))
            done += len(task.deals)

    def _spread(self, waiting: deque[Task], seconds: float, share_done: float) -> bool:
        """Whether to use a pool, which is then there. A short run ends before one could start."""
        is_long = seconds > max(_TRIAL_SECONDS, _LONG_SECONDS * share_done / (1 - share_done))
        if self._pool is None and (self._count or is_long):
            chunks = sum(-(-len(task.deals) // (_fixed_size(task.table) or 1)) for task in waiting)
            if (count := min(self._count or _cores(), chunks, _MOST_WORKERS)) > 1:
                for entrant in {entrant for task in waiting for entrant in task.table.entrants}:
                    if entrant.kind in (Kind.BUILT_IN, Kind.WEIGHTS):
                        self.referee.compile(entrant)  # once, and each worker reads the cache
                self.referee.close()
                self._pool = LocalPool(count)
        return self._pool is not None

    def _do_on(self, pool: Pool, waiting: deque[Task]) -> Iterator[tuple[Task, Chunk]]:
        running: dict[Future[Timed], Task] = {}
        losses, code = Counter[tuple[str, int]](), installed_code(self.referee.rules)
        while waiting or running:
            capacity = pool.capacity
            while waiting and len(running) < capacity:
                # Smaller towards the end, so that the workers finish together.
                fair_share = -(-len(waiting[0].deals) * len(waiting) // capacity)
                task = self._take(waiting, fair_share)
                running[pool.submit(work, self._token, code, task)] = task
            for future in futures.wait(running, CHUNK_SECONDS, futures.FIRST_COMPLETED).done:
                task = running.pop(future)
                try:
                    timed = future.result()
                except pool.losses:
                    losses[key := (task.table.key, task.deals.start)] += 1
                    if losses[key] == _MAX_LOSSES:
                        raise LostWorkerError(
                            f"workers died {_MAX_LOSSES} times on the same deals, perhaps for "
                            "lack of memory; the games so far are saved"
                        ) from None
                    waiting.appendleft(task)
                except futures.CancelledError:
                    raise ConnectionError(
                        "the cluster dropped the work; the games so far are saved"
                    ) from None
                else:
                    yield task, self._learn(task, timed)

    def _talk(self, waiting: deque[Task]) -> Iterator[tuple[Task, Chunk]]:
        """Games with a language model, each in a thread, so that its calls overlap."""
        entrants = {entrant for task in waiting for entrant in task.table.entrants}
        models = {entrant.here for entrant in entrants if entrant.kind is Kind.TEXT}
        capacity = 2 * sum(model.concurrency for model in models)
        running: dict[Future[Chunk], Task] = {}
        errors: list[BaseException] = []
        with futures.ThreadPoolExecutor(capacity) as threads, contextlib.ExitStack() as if_stopped:
            if_stopped.callback(self.referee.drop_calls)
            while running or (waiting and not errors):
                while waiting and len(running) < capacity and not errors:
                    task = self._take(waiting)
                    running[threads.submit(self.referee.do, task)] = task
                for future in futures.wait(running, CHUNK_SECONDS, futures.FIRST_COMPLETED).done:
                    task = running.pop(future)
                    if error := future.exception():
                        errors.append(error)
                        self.referee.drop_calls()
                    else:
                        yield task, future.result()
            if errors:
                raise errors[0]
            if_stopped.pop_all()

    def _take(self, waiting: deque[Task], most: int = MAX_CHUNK_DEALS) -> Task:
        task = waiting.popleft()
        if task.stored:
            return task
        if fixed := _fixed_size(task.table):
            size = fixed - task.deals.start % fixed
        else:
            size = min(self._sizes.get(_slow_bots(task.table), 1), most)
        if task.deals[size:]:
            waiting.appendleft(task._replace(deals=task.deals[size:]))
        return task._replace(deals=task.deals[:size])

    def _learn(self, task: Task, timed: Timed) -> Chunk:
        chunk, seconds = timed
        if not task.stored:
            on_time = len(task.deals) * CHUNK_SECONDS / max(seconds, CHUNK_SECONDS / _GROWTH)
            self._sizes[_slow_bots(task.table)] = max(1, min(int(on_time), MAX_CHUNK_DEALS))
        return chunk


def _fixed_size(table: Plan) -> int | None:
    """A policy's batches depend on its table alone, since their size may turn a last bit of a sum.

    A language model's games cost money, so each is saved as it ends.
    """
    if table.has(Kind.TEXT):
        return 1
    policies = {entrant.name for entrant in table.entrants if entrant.policy}
    if not policies or table.one_by_one:
        return None
    return POLICY_DEALS if _slow_bots(table) == policies else _SLOW_POLICY_DEALS


def _slow_bots(table: Plan) -> frozenset[str]:
    return frozenset(name for bot, name in enumerate(table.names) if not table.is_quick(bot))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_cluster(address: str | None, token: str) -> Pool | None:
    if address is None:
        return None
    require("cluster", "distributed")
    from experiments.tournament.cluster import DaskPool

    return DaskPool(address, token)

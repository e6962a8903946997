"""Cutting deals into chunks of about a second's work, and handing them to an executor."""

import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait

from cardtable.core.extras import require
from experiments.tournament.chunk import Chunk, LostWorkerError
from experiments.tournament.plan import Plan
from experiments.tournament.playing.installed import installed_code
from experiments.tournament.playing.pools import LocalPool, ThisProcess, WorkerPool
from experiments.tournament.playing.worker import play_chunk
from experiments.tournament.settings import MAX_WORKERS, Settings

CHUNK_SECONDS = 1.0
MAX_CHUNK_GAMES = 4096  # whose states then stay in the processor's cache
_LEAST_GAMES, _SLOW_GAMES = 1024, 32  # of a chunk with a policy; the second beside a slow bot
_GROWTH = 4
_MOST_WORKERS = 61 if sys.platform == "win32" else MAX_WORKERS  # Windows can wait on no more
_MAX_LOSSES = 5
_GIVING_UP = (
    f"workers died {_MAX_LOSSES} times on the same deals; the games so far are saved. "
    'Are they out of memory, or does your script lack `if __name__ == "__main__":`?'
)


def open_pool(settings: Settings, plan: Plan) -> WorkerPool:
    if settings.cluster is not None:
        require("cluster", "distributed")
        from experiments.tournament.playing.cluster import DaskPool

        return DaskPool(settings.cluster, plan)
    chunks = -(-plan.deals // (_fixed_size(plan) or 1))
    workers = min(settings.workers or _cores(), chunks, _MOST_WORKERS)
    return ThisProcess(plan) if workers == 1 else LocalPool(workers, plan)


def play_deals(
    plan: Plan,
    missing: Iterable[range],
    pool: WorkerPool,
    stored: Callable[[range], Chunk] | None = None,
) -> Iterator[Chunk]:
    """Plays each of the missing deals once. Chunks come in the order in which they finish.

    With `stored`, each range is that of a chunk which has been played, and lacks only its luck.
    """
    waiting = deque(missing)
    running: dict[Future[tuple[Chunk, float]], range] = {}
    losses = Counter[int]()
    size, fixed_size, code = 1, _fixed_size(plan), installed_code(plan.rules)
    while waiting or running:
        capacity = pool.capacity
        while waiting and len(running) < capacity:
            # Smaller towards the end, so that the workers finish together.
            fair_share = -(-sum(map(len, waiting)) // capacity)
            deals = _take(waiting, plan.deals if stored else fixed_size or min(size, fair_share))
            running[pool.submit(play_chunk, plan, deals, code, stored and stored(deals))] = deals
        for future in wait(running, CHUNK_SECONDS, FIRST_COMPLETED).done:
            deals = running.pop(future)
            try:
                chunk, seconds = future.result()
            except pool.losses:
                losses[deals.start] += 1
                if losses[deals.start] == _MAX_LOSSES:
                    raise LostWorkerError(_GIVING_UP) from None
                waiting.appendleft(deals)
            except CancelledError:
                raise ConnectionError(
                    "the cluster dropped the work; the games so far are saved"
                ) from None
            else:
                size = _next_size(plan, len(deals), seconds)
                yield chunk


def _take(waiting: deque[range], most: int) -> range:
    deals = waiting.popleft()
    if deals[most:]:
        waiting.appendleft(deals[most:])
    return deals[:most]


def _fixed_size(plan: Plan) -> int | None:
    """With a policy, the deals of a chunk depend on the plan alone.

    The last bits of a network's sums depend on the size of its batch, and may turn a draw.
    """
    if not any(entrant.policy for entrant in plan.entrants):
        return None
    is_slow = not all(plan.is_quick(bot) or one.policy for bot, one in enumerate(plan.entrants))
    games = _SLOW_GAMES if is_slow else min(max(plan.games // 8, _LEAST_GAMES), MAX_CHUNK_GAMES)
    return max(1, games // len(plan.seatings))


def _next_size(plan: Plan, deals: int, seconds: float) -> int:
    on_time = deals * CHUNK_SECONDS / max(seconds, CHUNK_SECONDS / _GROWTH)
    return max(1, min(int(on_time), MAX_CHUNK_GAMES // len(plan.seatings)))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

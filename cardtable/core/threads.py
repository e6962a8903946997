"""Runs a kernel on several threads."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from cardtable.core.options import IntRange

THREADS = IntRange(1, 1024)
LEAST_PART = 256  # games; fewer are not worth a call


class Threads:
    """Splits the games among threads. Numba's own pool is global, and does not survive a fork."""

    def __init__(self, count: int, games: int) -> None:
        self.count = THREADS("threads", count)
        self._games = games
        self._parts = _parts(games, self.count)
        self._helpers = min(self.count, len(self._parts)) - 1
        self._pool: ThreadPoolExecutor | None = None
        self._owner = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, (self.count, self._games)

    def run(self, kernel: Any, *arguments: Any) -> list[Any]:
        """The results, in any order, of `kernel(first, stop, *arguments)` over all the games."""
        if not self._helpers:
            return [kernel(0, self._games, *arguments)]
        if self._pool is None or self._owner != os.getpid():
            self._pool, self._owner = ThreadPoolExecutor(self._helpers), os.getpid()
        parts = iter(self._parts)  # whichever thread is free takes the next

        def work() -> list[Any]:
            return [kernel(*part, *arguments) for part in parts]

        futures = [self._pool.submit(work) for _ in range(self._helpers)]
        try:
            own = work()
        finally:
            theirs = [result for future in futures for result in future.result()]
        return own + theirs


def _parts(games: int, threads: int) -> list[tuple[int, int]]:
    """Ever smaller ranges, so that threads of unequal speed still end together."""
    least, first, parts = min(LEAST_PART, -(-games // threads)), 0, []
    while first < games:
        stop = min(games, first + max(least, (games - first) // (2 * threads)))
        parts.append((first, stop))
        first = stop
    return parts

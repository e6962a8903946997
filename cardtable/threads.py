"""Runs a kernel on several threads."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from cardtable.options import Whole

THREADS = Whole(1, 1024)


class Threads:
    """Splits the games among threads. Numba's own pool is global, and does not survive a fork."""

    def __init__(self, count: int, games: int) -> None:
        self.count = THREADS("threads", count)
        self._games = games
        parts = min(self.count, games)
        self._ranges = [(games * at // parts, games * (at + 1) // parts) for at in range(parts)]
        self._pool: ThreadPoolExecutor | None = None
        self._owner = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, (self.count, self._games)

    def run(self, kernel: Any, *arguments: Any) -> None:
        """Calls `kernel(first, stop, *arguments)` for ranges that cover all games."""
        own, *others = self._ranges
        if others and self._owner != os.getpid():
            self._pool, self._owner = ThreadPoolExecutor(len(others)), os.getpid()
        pool = self._pool
        futures = [pool.submit(kernel, *part, *arguments) for part in others] if pool else []
        try:
            kernel(*own, *arguments)
        finally:
            for future in futures:
                future.result()

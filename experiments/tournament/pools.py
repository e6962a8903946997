"""What runs in a worker, which must have the same code, and a pool of local workers."""

import contextlib
import functools
import hashlib
import multiprocessing.context
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from concurrent.futures import Future
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

from cardtable.core.game import Rules
from experiments.tournament.chunk import Chunk
from experiments.tournament.referee import Referee, Task

_TEXT, _DATA = (".py", ".csv", ".json"), (".safetensors", ".npy", ".npz")

Timed = tuple[Chunk, float]  # with the seconds that it took


class Pool(Protocol):
    losses: tuple[type[BaseException], ...]  # what a task raises if its worker died

    @property
    def capacity(self) -> int:
        """Tasks to have under way: with a spare for each worker, none waits."""

    def submit(self, function: Callable[..., Timed], /, *arguments: Any) -> Future[Timed]: ...

    def close(self) -> None: ...


_idle: dict[str, list[Referee]] = {}  # in a worker, by tournament; Dask's have several threads
_lock = threading.Lock()


def work(token: str, code: dict[str, str], task: Task) -> Timed:
    """What runs in a worker, which keeps its referee from one task to the next."""
    check_code(task.table.rules, code)
    with _lock:
        idle = _idle.setdefault(token, [])
        referee = idle.pop() if idle else Referee(task.table.rules)
    with contextlib.ExitStack() as unless_kept:
        unless_kept.callback(referee.close)
        timed = timed_task(referee, task)
        with _lock:
            if _idle.get(token) is idle:  # or else the tournament was stopped meanwhile
                idle.append(referee)
                unless_kept.pop_all()
    return timed


def timed_task(referee: Referee, task: Task) -> Timed:
    began = time.perf_counter()
    return referee.do(task), time.perf_counter() - began


def dismiss(token: str) -> None:
    """Ends the processes of the users' bots of a tournament."""
    with _lock:
        for referee in _idle.pop(token, []):
            referee.close()


class _Spawn(multiprocessing.context.SpawnContext):
    class Process(multiprocessing.context.SpawnProcess):
        def start(self) -> None:
            """Hides the user's script, which a worker would otherwise run again."""
            script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                super().start()
            finally:
                sys.modules["__main__"] = script


class LocalPool:
    losses: tuple[type[BaseException], ...] = (futures.BrokenExecutor,)

    def __init__(self, count: int) -> None:
        self._count, self.capacity = count, 2 * count
        self._lifeline, self._own_end = multiprocessing.Pipe(duplex=False)
        self._executor = self._start()

    def submit(self, function: Callable[..., Timed], /, *arguments: Any) -> Future[Timed]:
        try:
            return self._executor.submit(function, *arguments)
        except futures.BrokenExecutor:
            self._executor.shutdown()
            self._executor = self._start()
            return self._executor.submit(function, *arguments)

    def close(self) -> None:
        self._own_end.close()
        self._executor.shutdown()
        self._lifeline.close()

    def _start(self) -> futures.Executor:
        return futures.ProcessPoolExecutor(self._count, _Spawn(), _hold_on, (self._lifeline,))


def _hold_on(lifeline: Any) -> None:
    """Makes a worker end at once when the tournament does, by `kill -9` too, and only then."""

    def wait() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def installed_code(rules: Rules) -> dict[str, str]:
    """A digest of each file of the packages in use, as it was when this process first looked."""
    game = type(rules).__module__.partition(".")[0]
    names = {"cardtable", "agents", __package__, game} - {"__main__"}
    return {file: digest for name in names for file, digest in _digests(name).items()}


def check_code(rules: Rules, wanted: dict[str, str]) -> None:
    found = installed_code(rules)
    if differing := sorted({name for name, _ in found.items() ^ wanted.items()}):
        more = f" and {len(differing) - 1} more" if differing[1:] else ""
        raise ValueError(
            f"a worker's code is not that of this process: they differ in {differing[0]}{more}. "
            "Install the same everywhere, and restart whatever has run since it changed"
        )


@functools.cache
def _digests(package: str) -> dict[str, str]:
    def digest(path: Path) -> str:
        content = path.read_bytes()
        if path.suffix in _TEXT:  # git changes the ends of lines on Windows
            content = content.replace(b"\r\n", b"\n")
        return hashlib.sha256(content).hexdigest()[:16]

    module = sys.modules[package]
    places = map(Path, getattr(module, "__path__", None) or [str(module.__file__)])
    return {
        path.relative_to(place.parent).as_posix(): digest(path)
        for place in places
        for path in _files(place)
    }


def _files(place: Path) -> Iterator[Path]:
    if place.is_dir():
        if place.name not in ("__pycache__", "render", "runs"):  # which play no move
            for inner in place.glob("[!.]*"):
                yield from _files(inner)
    elif place.suffix in (*_TEXT, *_DATA):
        yield place

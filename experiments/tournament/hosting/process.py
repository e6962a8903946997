"""The referee's side of a `Host`."""

import contextlib
import itertools
import os
import pickle
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agents.deadline import call_within
from cardtable.core.files import atomic_write
from cardtable.core.game import Rules
from cardtable.core.history import Events
from experiments.tournament.chunk import Cause, ForfeitError, LostWorkerError
from experiments.tournament.hosting.children import OWN_GROUP, kill_group
from experiments.tournament.hosting.host import FORGOTTEN, EventsWanted, Host, Loaded
from experiments.tournament.plan import Entrant

_SERVE = (
    "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    "from experiments.tournament.hosting.host import serve; serve()"
)
_THREAD_COUNTS = ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_KILLED = (-9, -15)  # SIGKILL and SIGTERM, as a return code
_NOT_THE_BOTS = re.compile(
    r'^(.*(hosting.host|threading)\.py.*|  File "<string>", line 1 .*|Extension modules.*'
    r"|Thread .*\n.* in _watch|)\n",
    re.M,
)


class BotProcess:
    """The process starts when it is needed, and again after a crash. Threads may share it."""

    def __init__(self, entrant: Entrant, rules: Rules) -> None:
        self.entrant, self._rules = entrant, rules
        self.games: dict[int, list[Events]] = {}  # under way, with the events of each question
        self._numbers, self._lock = itertools.count(), threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._cleanup = contextlib.ExitStack()

    def start(self, one_thread: bool) -> Loaded:
        """Loads the bot, which must be the one that was entered."""
        entrant = self.entrant
        self._process = subprocess.Popen(
            [sys.executable, "-u", "-c", _SERVE, *self._import_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                # Every core has a worker, and sums must not depend on how many cores there are.
                **dict.fromkeys(_THREAD_COUNTS if one_thread else (), "1"),
                **os.environ,
                "PYTHONHASHSEED": "0",  # sets iterate alike on every worker
            },
            **OWN_GROUP,
        )
        try:
            loaded: Loaded = self.call("load", entrant, self._rules)
        except ForfeitError as crash:
            raise ValueError(
                f"bot {entrant.name!r} could not be loaded: {crash.traceback}"
            ) from None
        if entrant.files and loaded.files != entrant.files:
            raise ValueError(
                f"the source of bot {entrant.name!r} in {loaded.folder} is not the one that this "
                "tournament began with; put that back, and the same command goes on"
            )
        return loaded

    @contextlib.contextmanager
    def game(self) -> Iterator[int]:
        """The number by which the host knows a game, for as long as that is under way."""
        self.games[number := next(self._numbers)] = []
        try:
            yield number
        finally:
            del self.games[number]

    def call(self, *call: Any) -> Any:
        """The result of a method of the host, which may be a `ForfeitError`, raised."""
        with self._lock:
            if self._process is None:
                self.start(one_thread=bool(self.entrant.policy))
            reply = self._exchange(call)
            while isinstance(reply, EventsWanted):
                reply = self._exchange(self._events(*reply))
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with contextlib.suppress(OSError), process:
                kill_group(process)
        self._cleanup.close()

    def _events(self, game: int, question: int) -> Any:
        events = self.games.get(game)
        return events[question]() if events else FORGOTTEN

    def _import_path(self) -> list[str]:
        """On a machine that lacks the bot's files, they are unpacked to a temporary folder."""
        entrant, path = self.entrant, [os.path.abspath(folder) for folder in sys.path]
        if entrant.folder is None:
            return path
        if all(Path(entrant.folder, name).exists() for name in entrant.files):
            return [*path, entrant.folder]
        folder = self._cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="cardtable-bot-", ignore_cleanup_errors=True)
        )
        for name, content in entrant.files.items():
            atomic_write(Path(folder, name), content)
        return [*path, folder]

    def _exchange(self, message: Any) -> Any:
        process: Any = self._process
        calls, replies = process.stdin, process.stdout
        with contextlib.suppress(OSError):  # it has died, and its last words say how
            pickle.dump(message, calls, pickle.HIGHEST_PROTOCOL)  # which copies no array
            calls.flush()
        if replies.peek(1)[:1] == pickle.PROTO:
            return pickle.load(replies)
        stack, code = _NOT_THE_BOTS.sub("", replies.read().decode(errors="replace")), process.wait()
        self.close()
        if stack.startswith("Timeout"):
            return ForfeitError(Cause.TIMEOUT, stack)
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        if code in _KILLED:
            return LostWorkerError(f"the process of {self.entrant.name} was killed by {how}")
        return ForfeitError(Cause.CRASH, f"its process ended with {how}\n{stack}")


class BotHere(BotProcess):
    """A bot that cannot be sent to another process has its host in this one."""

    _turns = threading.Lock()  # at the global generators

    def start(self, one_thread: bool) -> Loaded:
        self._host = Host(call_within, self._events)
        return self.call("load", self.entrant, self._rules)

    def call(self, *call: Any) -> Any:
        with self._turns, self._host.generators:
            try:
                return getattr(self._host, call[0])(*call[1:])
            finally:
                self._host.put_aside()

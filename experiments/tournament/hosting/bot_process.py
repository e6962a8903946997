"""A user's bot in a process of its own, where it can hang or crash at no cost to the others."""

import contextlib
import itertools
import os
import pickle
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Self

from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.history import Events
from cardtable.core.state_array import StateArray
from cardtable.render.recall import UNKNOWN, recall
from experiments.tournament.chunk import Cause, ForfeitError, LostWorkerError
from experiments.tournament.hosting.bot_host import Loaded
from experiments.tournament.hosting.children import OWN_GROUP, kill_group
from experiments.tournament.hosting.events import EventsWanted
from experiments.tournament.hosting.fingerprint import Fingerprint
from experiments.tournament.plan import Entrant, digest

_SERVE = (
    "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    "from experiments.tournament.hosting.bot_host import serve; serve()"
)
_THREAD_COUNTS = ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_KILLED = (-9, -15)  # SIGKILL and SIGTERM, as a return code
_NOT_THE_BOTS = re.compile(
    r'^(.*bot_host\.py.*|  File "<string>", line 1 .*|Extension modules.*)\n', re.M
)


class BotProcess:
    """The referee's end of `bot_host`. The process starts when needed, and again after a crash."""

    def __init__(self, entrant: Entrant, rules: Rules) -> None:
        self.looked_outside = False  # as it played, at something that no fingerprint shows
        self._entrant, self._rules = entrant, rules
        self._process: subprocess.Popen[bytes] | None = None
        self._cleanup = contextlib.ExitStack()
        self._questions = itertools.count()
        self._events: dict[int, Events] = {}  # of each question that it was put in this game

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> Loaded:
        """Imports the bot, which must be the one that was entered."""
        entrant = self._entrant
        self._process = subprocess.Popen(
            [sys.executable, "-u", "-c", _SERVE, *self._import_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                # Every core has a worker, and sums must not depend on how many cores there are.
                **dict.fromkeys(_THREAD_COUNTS if entrant.policy else (), "1"),
                **os.environ,
                "PYTHONHASHSEED": "0",  # sets iterate alike on every worker
            },
            **OWN_GROUP,
        )
        try:
            loaded: Loaded = self._call("load", entrant, self._rules)
        except ForfeitError as crash:
            raise ValueError(
                f"bot {entrant.name!r} could not be loaded: {crash.traceback}"
            ) from None
        if entrant.files and digest(loaded.files) != digest(entrant.files):
            raise ValueError(
                f"the source of bot {entrant.name!r} in {loaded.folder} is not the one that this "
                "tournament began with; put that back, and the same command goes on"
            )
        if entrant.fingerprint and loaded.data != entrant.data:
            raise ValueError(
                f"bot {entrant.name!r} reads files that are not those that this tournament began "
                "with; put those back, on every machine, and the same command goes on"
            )
        return loaded

    def fingerprint(self) -> Fingerprint:
        return self._call("fingerprint")

    def act(self, game: StateArray, new_seed: int | None, limit: float) -> tuple[int, float]:
        """A legal action and the seconds that it took, or a `ForfeitError`."""
        if self._process is None:
            self.start()
        seat = game.games["asked"].item()
        if new_seed is not None:
            self._events.clear()
        self._events[question := next(self._questions)] = recall(game, 0, seat)
        world, legal = game.hidden_from(seat), game.legal_actions(seat)
        reply = self._call("act", world, seat, new_seed, limit, question, legal)
        while isinstance(reply, EventsWanted):
            events = self._events.get(reply.question)
            reply = self._call(*(events() if events else [UNKNOWN]))
        return reply

    def evaluate(
        self, inputs: tuple[Array, ...], new_seed: int | None, limit: float
    ) -> tuple[Any, float]:
        """What a policy returns and the seconds that it took, or a `ForfeitError`."""
        if self._process is None:
            self.start()
        return self._call("evaluate", inputs, new_seed, limit)

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with contextlib.suppress(OSError), process:
                kill_group(process)
        self._cleanup.close()

    def _import_path(self) -> list[str]:
        """On a machine that lacks the bot's files, they are unpacked to a temporary folder."""
        entrant, path = self._entrant, [os.path.abspath(folder) for folder in sys.path]
        if entrant.folder is None:
            return path
        if all(Path(entrant.folder, name).exists() for name in entrant.files):
            return [*path, entrant.folder]
        folder = self._cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="cardtable-bot-", ignore_cleanup_errors=True)
        )
        entrant.unpack(Path(folder))
        return [*path, folder]

    def _call(self, *call: Any) -> Any:
        process: Any = self._process
        calls, replies = process.stdin, process.stdout
        with contextlib.suppress(OSError):  # it has died, and its last words say how
            pickle.dump(call, calls, pickle.HIGHEST_PROTOCOL)  # which copies no array
            calls.flush()
        if replies.peek(1)[:1] != pickle.PROTO:
            last_words, code = replies.read().decode(errors="replace"), process.wait()
            self.close()
            raise self._death(code, last_words)
        reply, looked_outside = pickle.load(replies)
        self.looked_outside |= looked_outside
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _death(self, code: int, last_words: str) -> Exception:
        stack = _NOT_THE_BOTS.sub("", last_words)
        if stack.startswith("Timeout"):
            return ForfeitError(Cause.TIMEOUT, stack)
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        if code in _KILLED:
            return LostWorkerError(f"the process of {self._entrant.name} was killed by {how}")
        return ForfeitError(Cause.CRASH, f"its process ended with {how}\n{stack}")

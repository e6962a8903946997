"""The process in which a user's bot lives. It never holds a true game, or the seed of a deal.

It reads pickled calls of `Host` methods from standard input, and writes a reply to each.
"""

import contextlib
import dataclasses
import faulthandler
import os
import pickle
import select
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.policy import Policy
from agents.policy.bot import check_fit
from agents.user_bot import Actor, UserBot, import_bot
from cardtable.compiler import Array
from cardtable.core.actions import check_answer
from cardtable.core.game import Rules
from cardtable.core.state_array import StateArray
from cardtable.envs.seat import Seat
from cardtable.render.recall import Sealed
from experiments.tournament.chunk import Cause, ForfeitError
from experiments.tournament.hosting.children import take_children_along
from experiments.tournament.hosting.clock import LINGER_SECONDS, Clock, Overrun
from experiments.tournament.hosting.events import EventLine
from experiments.tournament.hosting.file_watch import FileWatch
from experiments.tournament.hosting.fingerprint import Fingerprint
from experiments.tournament.hosting.libraries import PACKAGE_FOLDERS
from experiments.tournament.hosting.seeding import Generators
from experiments.tournament.plan import Entrant

IMPORT_SECONDS = 300.0


class Loaded(NamedTuple):
    folder: str | None  # in which its source was found
    files: dict[str, bytes]  # that source
    data: str | None  # a digest of the other files that it read
    policy: Policy | None


class Host:
    def __init__(self, clock: Clock, line: EventLine | None = None) -> None:
        self._clock, self._line = clock, line
        self._files = FileWatch(clock.is_ticking)
        self._generators = Generators(importing=clock.stopped)
        self._actors: dict[int, Actor] = {}
        self._lacked_something = False

    def load(self, entrant: Entrant, rules: Rules) -> Loaded:
        self._generators.seed(0)
        known = set(sys.modules)
        try:
            with self._clock.running(IMPORT_SECONDS):
                bot = pickle.loads(entrant.pickled) if entrant.pickled else import_bot(entrant.spec)
        except ValueError:
            raise
        except BaseException as error:
            raise ValueError(f"bot {entrant.name!r} could not be loaded: {error!r:.500}") from None
        self._source, policy = bot, None
        if isinstance(bot, Policy):
            check_fit(entrant.name, bot, rules)
            policy, bot = without_function(bot), bot.function
        else:
            self._bot = UserBot(entrant.name, rules, 0, bot)
        module = getattr(bot, "__module__", "") if entrant.pickled else entrant.spec.split(":")[0]
        self._package = "" if entrant.pickled else module.partition(".")[0]
        return Loaded(*_sources(module, set(sys.modules) - known), self._files.take_data(), policy)

    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self._source, self._package)

    def looked_outside(self) -> bool:
        """Whether the latest call depended on something that no fingerprint shows."""
        lacked, self._lacked_something = self._lacked_something, False
        return bool(self._files.take()) or lacked

    def act(
        self,
        world: bytes,
        index: int,
        new_seed: int | None,
        limit: float,
        question: int = 0,
        legal: tuple[int, ...] = (),
    ) -> tuple[int, float]:
        """An action, and the seconds it took. `new_seed` comes with the first call of a game."""
        rules = self._bot.rules
        if new_seed is not None:
            self._actors.clear()
            self._generators.seed(new_seed)
        if index not in self._actors:
            self._actors[index] = self._call(limit, self._bot.new_actor)
        game = StateArray(rules, np.frombuffer(bytearray(world), rules.game.engine.STATE))
        events = Sealed(self._line.fetch, question) if self._line else None
        seat = Seat.received(game, index, events, legal) if legal else Seat(game, index, events)
        legal = seat.legal_actions  # now, since the bot may write to its seat
        with self._line or contextlib.nullcontext():
            answer = self._call(limit, self._actors[index], seat)
        try:
            action = check_answer(rules, answer, legal)
        except Exception as error:  # the answer's own repr may raise
            raise ForfeitError(Cause.ILLEGAL_ACTION, str(error)) from None
        return action, self._clock.seconds

    def evaluate(
        self, inputs: tuple[Array, ...], new_seed: int | None, limit: float
    ) -> tuple[Any, float]:
        """What a policy returns, as plain arrays, and the seconds it took."""
        if new_seed is not None:
            self._generators.seed(new_seed)
        output = self._call(limit, self._source.function, *inputs)
        self._clock.rest()
        has_state = self._source.state_size and isinstance(output, tuple | list)
        return tuple(map(_numbers, output)) if has_state else _numbers(output), self._clock.seconds

    def _call(self, limit: float, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._clock.time(limit, function, *arguments)
        except BaseException as error:
            self._lacked_something = isinstance(error, OSError | ImportError)
            cause = Cause.TIMEOUT if isinstance(error, Overrun) else Cause.ERROR
            raise ForfeitError(cause, _traceback(error)) from None


def without_function(policy: Policy) -> Policy:
    """Its settings, which can be sent back to a process that must run none of its code."""
    return dataclasses.replace(policy, function=print, name=policy.__name__)


def serve() -> None:
    # The bot gets an empty standard input, and what it prints goes to standard error.
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if hasattr(os, "register_at_fork"):  # the pipe must close when this process ends
        os.register_at_fork(after_in_child=replies.close)
    _guard = take_children_along()
    faulthandler.enable(replies)
    clock = Clock(replies)
    host = Host(clock, EventLine(calls, replies, clock))
    try:
        while True:
            if os.name != "posix" or not select.select([calls], [], [], LINGER_SECONDS)[0]:
                clock.rest()
            method, *arguments = pickle.load(calls)
            if method != "act":
                clock.rest()
            try:
                reply = getattr(host, method)(*arguments)
            except ForfeitError as forfeit:
                reply = forfeit
            except ValueError as error:
                reply = ValueError(str(error))  # a subclass may be the bot's own
            replies.write(pickle.dumps((reply, host.looked_outside()), pickle.HIGHEST_PROTOCOL))
            replies.flush()
    except (EOFError, OSError):  # a broken pipe is EINVAL on Windows
        os._exit(0)  # without waiting for threads that the bot has left


def _numbers(output: Any) -> Array:
    with contextlib.suppress(Exception):
        array = np.asarray(output.detach().cpu() if hasattr(output, "detach") else output)
        if array.dtype.kind in "biuf":
            return array
    raise ForfeitError(
        Cause.ILLEGAL_ACTION, f"it must return an array, not {type(output).__name__}"
    )


def _sources(module: str, imported: set[str]) -> tuple[str | None, dict[str, bytes]]:
    """The files of `module`, and of the modules that it imported from the same folder."""
    folders = {name: folder for name in imported if (folder := _folder(name))}
    if module not in folders:
        return None, {}
    folder = folders[module]
    own = [name for name in folders if folders[name] == folder]
    if folder.name in PACKAGE_FOLDERS:  # its neighbours there are libraries
        own = [name for name in own if name.partition(".")[0] == module.partition(".")[0]]
    paths = (Path(str(sys.modules[name].__file__)) for name in own)
    return str(folder), {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _folder(module: str) -> Path | None:
    """The entry of `sys.path` in which a module was found."""
    path = Path(getattr(sys.modules[module], "__dict__", {}).get("__file__") or "")
    depth = module.count(".") + (path.stem == "__init__")
    return path.parents[depth] if path.is_file() and depth < len(path.parents) else None


def _traceback(error: BaseException) -> str:
    """Without the frames of this package, which say nothing about the bot."""
    told = traceback.TracebackException.from_exception(error)
    here = Path(__file__).parent
    told.stack[:] = [frame for frame in told.stack if Path(frame.filename).parent != here]
    return "".join(told.format()).replace(f"{Overrun.__module__}.", "")

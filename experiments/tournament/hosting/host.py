"""The bot's side. Its process never holds a true game, or the seed of a deal.

It reads pickled calls of `Host` methods from standard input, and writes a reply to each.
"""

import contextlib
import dataclasses
import faulthandler
import math
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

import agents
from agents import deadline
from agents.deadline import LateError, clock
from agents.policy import Policy, as_policy
from agents.text_bot import TextBot
from agents.user_bot import Actor, UserBot, import_bot
from cardtable.compiler import Array
from cardtable.core.actions import check_answer
from cardtable.core.game import Rules
from cardtable.core.state_array import StateArray
from cardtable.envs.seat import Seat
from cardtable.render.recall import UNKNOWN, Sealed
from experiments.seeding import GlobalGenerators
from experiments.tournament.chunk import Cause, ForfeitError, LostWorkerError
from experiments.tournament.hosting.children import take_children_along
from experiments.tournament.hosting.sending import source_files
from experiments.tournament.plan import Entrant

IMPORT_SECONDS = 300.0
GRACE_SECONDS = 1.0  # for a late call to give in, before its process is ended
FORGOTTEN = (), (UNKNOWN,)  # the events of a game that is over
_TICK_SECONDS = 0.05


class Loaded(NamedTuple):
    policy: Policy | None  # if it is one; less its function
    is_text: bool
    imported: set[str]  # the modules that loading it brought in
    folder: str | None  # in which its source was found
    files: dict[str, bytes]  # that source


class Turn(NamedTuple):
    """Whose call this is: that of one game, or for a policy of one batch."""

    game: int
    limit: float
    seed: int | None  # with its first call
    going_on: frozenset[int] = frozenset()  # with that too: all games that are under way


class EventsWanted(NamedTuple):
    """Sent in the place of a reply, so that only a bot which reads its text pays for that."""

    game: int
    question: int


@dataclasses.dataclass
class _Game:
    actors: dict[int, Actor] = dataclasses.field(default_factory=dict)  # by seat
    generators: Any = None  # their state, while it is another game's turn


class Host:
    """`within(limit, function, *arguments)` makes a call, and raises `LateError` if need be."""

    def __init__(self, within: Callable[..., Any], events: Callable[[int, int], Any]) -> None:
        self._within, self._events, self.generators = within, events, GlobalGenerators()
        self._games: dict[int, _Game] = {}
        self._current: _Game | None = None

    def load(self, entrant: Entrant, rules: Rules) -> Loaded:
        self.generators.seed(0)
        known, bot = set(sys.modules), entrant.here
        try:
            if entrant.pickled:
                bot = self._within(IMPORT_SECONDS, pickle.loads, entrant.pickled)
            elif bot is None:
                bot = as_policy(self._within(IMPORT_SECONDS, import_bot, entrant.spec))
        except ValueError:
            raise
        except BaseException as error:
            raise ValueError(f"bot {entrant.name!r} could not be loaded: {error!r:.500}") from None
        imported, policy = set(sys.modules) - known, None
        if isinstance(bot, Policy):
            agents.load(bot, rules)  # which refuses a network that does not fit
            self._policy, policy = bot, dataclasses.replace(bot, function=print, name=bot.__name__)
        elif not isinstance(bot, TextBot):
            self._bot = UserBot(entrant.name, rules, 0, bot)
        source = source_files(entrant.spec.partition(":")[0], imported)
        return Loaded(policy, isinstance(bot, TextBot), imported, *source)

    def act(
        self, turn: Turn, world: bytes, index: int, legal: tuple[int, ...], question: int
    ) -> tuple[int, float]:
        """An action, and the seconds that it took."""
        actors, rules = self._take(turn).actors, self._bot.rules
        if index not in actors:
            actors[index], _ = self._call(turn, self._bot.new_actor)
        game = StateArray(rules, np.frombuffer(bytearray(world), rules.game.engine.STATE))
        seat = Seat.received(game, index, Sealed(self._events, turn.game, question), legal)
        answer, seconds = self._call(turn, actors[index], seat)
        try:
            return check_answer(rules, answer, legal), seconds
        except Exception as error:  # the answer's own repr may raise
            raise ForfeitError(Cause.ILLEGAL_ACTION, str(error)) from None

    def evaluate(self, turn: Turn, inputs: tuple[Array, ...]) -> tuple[Any, float]:
        """What a policy returns, as plain arrays, and the seconds that it took."""
        self._take(turn)
        output, seconds = self._call(turn, self._policy.function, *inputs)
        has_state = self._policy.state_size and isinstance(output, tuple | list)
        return tuple(map(_numbers, output)) if has_state else _numbers(output), seconds

    def put_aside(self) -> None:
        """Notes the state of the global generators, which something else is about to use."""
        if self._current:
            self._current.generators, self._current = self.generators.save(), None

    def _take(self, turn: Turn) -> _Game:
        """Each game draws from the global generators as if it were alone."""
        if turn.seed is not None:
            for over in self._games.keys() - turn.going_on:
                if over < max(turn.going_on):  # a later one began as this call was on its way
                    del self._games[over]
            if self._games:
                self.put_aside()
            self._games[turn.game] = self._current = _Game()
            self.generators.seed(turn.seed)
        if (game := self._games.get(turn.game)) is None:
            raise LostWorkerError("its process ended in another game")
        if game is not self._current:
            self.put_aside()
            self.generators.restore(game.generators)
            self._current = game
        return game

    def _call(self, turn: Turn, function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
        try:
            began = clock.now()
            result = self._within(turn.limit, function, *arguments)
            if (seconds := clock.now() - began) > turn.limit:
                raise LateError(f"it took {seconds:.3g} s, and the limit is {turn.limit:g} s")
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and self._within is deadline.call_within:
                raise  # Ctrl-C, which never reaches a bot's own process
            cause = Cause.TIMEOUT if isinstance(error, LateError) else Cause.ERROR
            raise ForfeitError(cause, _traceback(error)) from None
        return result, seconds


class _Watchdog:
    """`call_within` for a process that may be ended, so that no late call is left running.

    The call is interrupted. If it goes on regardless, as C code does, faulthandler writes the stack
    to `last_words` and ends the process. That needs neither the GIL nor a living parent.
    """

    def __init__(self, last_words: BinaryIO) -> None:
        self._last_words, self._lock = last_words, threading.Lock()
        self._limit, self._due, self._fuse = 0.0, math.inf, math.inf  # the last two by the clock
        if hasattr(signal, "SIGALRM"):  # not on Windows
            signal.signal(signal.SIGALRM, self._interrupt)
        threading.Thread(target=self._watch, daemon=True).start()

    def call_within(self, limit: float, function: Callable[..., Any], *arguments: Any) -> Any:
        with self._lock:
            self._limit, self._due = limit, clock.now() + limit
            if abs(self._due - self._fuse) > _TICK_SECONDS:  # or else the last call's will do
                self._light_fuse(self._due)
        try:
            return function(*arguments)
        finally:
            self._due = math.inf

    def _light_fuse(self, due: float) -> None:
        self._fuse, seconds = due, max(due - clock.now(), 0) + GRACE_SECONDS
        faulthandler.dump_traceback_later(seconds, file=self._last_words, exit=True)

    def _watch(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            with self._lock:
                if (due := self._due) == math.inf:
                    faulthandler.cancel_dump_traceback_later()
                    self._fuse = math.inf
                elif clock.now() < due:  # again, since the clock may have stood still
                    self._light_fuse(due)
                elif hasattr(signal, "SIGALRM"):
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGALRM)

    def _interrupt(self, *_: Any) -> None:
        if clock.now() > self._due:
            raise LateError(f"no answer within the limit of {self._limit:g} s")


class _Line:
    """The pipe to the referee, which answers `EventsWanted` while it waits for a reply."""

    def __init__(self) -> None:
        # The bot gets an empty standard input, and what it prints goes to standard error.
        self._calls, self.replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        if hasattr(os, "register_at_fork"):  # the pipe must close when this process ends
            os.register_at_fork(after_in_child=self.replies.close)
        self._lock, self._is_waited_for = threading.Lock(), False  # the bot may have threads

    def calls(self) -> Iterator[Any]:
        while True:
            call, self._is_waited_for = pickle.load(self._calls), True
            yield call

    def reply(self, value: Any) -> None:
        with self._lock:
            self._is_waited_for = False
            self._send(value)

    def events(self, game: int, question: int) -> Any:
        with clock.stopped(), self._lock:
            if not self._is_waited_for:
                return FORGOTTEN
            self._send(EventsWanted(game, question))
            return pickle.load(self._calls)

    def _send(self, value: Any) -> None:
        self.replies.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        self.replies.flush()


def serve() -> None:
    line = _Line()
    _guard = take_children_along()
    faulthandler.enable(line.replies)
    host = Host(_Watchdog(line.replies).call_within, line.events)
    # A broken pipe is EINVAL on Windows.
    with host.generators, contextlib.suppress(EOFError, OSError):
        for method, *arguments in line.calls():
            try:
                reply = getattr(host, method)(*arguments)
            except (ForfeitError, LostWorkerError) as fault:
                reply = fault
            except ValueError as error:
                reply = ValueError(str(error))  # a subclass may be the bot's own
            line.reply(reply)
    os._exit(0)  # without waiting for threads that the bot has left


def _numbers(output: Any) -> Array:
    with contextlib.suppress(Exception):
        array = np.asarray(output.detach().cpu() if hasattr(output, "detach") else output)
        if array.dtype.kind in "biuf":
            return array
    raise ForfeitError(
        Cause.ILLEGAL_ACTION, f"it must return an array, not {type(output).__name__}"
    )


def _traceback(error: BaseException) -> str:
    """Without the frames of the time limit and of this file, which say nothing about the bot."""
    told = traceback.TracebackException.from_exception(error)
    ours = Path(__file__), Path(deadline.__file__)
    told.stack[:] = [frame for frame in told.stack if Path(frame.filename) not in ours]
    return "".join(told.format()).replace(f"{deadline.__name__}.", "")

"""A function from a prompt to a reply, as a bot."""

import asyncio
import os
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from agents.bot import Bot, every_seat
from agents.text_bot.calls import in_background, reply_to
from agents.text_bot.prompts import asked_again, prompt_for, read_reply
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.observer import SETTINGS, Observer
from cardtable.core.options import IntRange
from cardtable.core.state_array import StateArray
from cardtable.core.text import short_repr
from cardtable.envs.batch import Batch
from cardtable.envs.seat import Seat
from cardtable.render.menu import Menu
from cardtable.render.recall import recall

MAX_CONCURRENCY = 1024
# Not in the bot, which then pickles if its function does. Only the background loop uses them.
_SLOTS: "weakref.WeakKeyDictionary[TextBot, asyncio.Semaphore]" = weakref.WeakKeyDictionary()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_SLOTS.clear)


class NoChoiceError(ValueError):
    """A model named no choice in any of its tries. In a tournament, it forfeits that game."""


class Answer(NamedTuple):
    """How a model answered one question: a line of a transcript."""

    move: int  # how many actions came before it
    seat: int
    prompt: str
    replies: tuple[str, ...]  # none where there was nothing to choose
    choice: str | None  # of `seat.choices()`; None if no reply named one
    action: int | None

    @property
    def misses(self) -> int:
        """The replies that named no choice."""
        return len(self.replies) if self.action is None else len(self.replies[:-1])


@dataclass(frozen=True, eq=False)
class TextBot:
    """A language model as a bot. `complete(prompt)` returns its reply, and may be `async`.

    A reply that names no choice is asked for again, up to `tries` in all. A call that raises, or
    takes over `timeout` seconds, is made again up to `retries` times, with backoff. At most
    `concurrency` calls are under way at once. With `memory="none"` it plays from memory anywhere.

    Each prompt holds the whole game as the seat saw it, so the bot keeps nothing between calls.
    """

    complete: Callable[[str], Any]
    tries: int = 3
    concurrency: int = 16
    name: str = ""  # by default, the function's
    memory: str = "perfect"
    timeout: float | None = 600
    retries: int = 9

    def __post_init__(self) -> None:
        if not callable(self.complete):
            raise ValueError(
                f"complete must be a function from a prompt to a reply, "
                f"not {short_repr(self.complete)}"
            )
        if not isinstance(self.name, str | None):
            raise ValueError(f"name must be text, not {short_repr(self.name)}")
        if self.timeout is not None and not (
            isinstance(self.timeout, int | float) and self.timeout > 0
        ):
            raise ValueError(f"timeout must be seconds, or None, not {short_repr(self.timeout)}")
        vars(self).update(
            tries=IntRange(1)("tries", self.tries),
            concurrency=IntRange(1, MAX_CONCURRENCY)("concurrency", self.concurrency),
            name=self.name or getattr(self.complete, "__name__", type(self.complete).__name__),
            memory=SETTINGS["memory"]("memory", self.memory),
            retries=IntRange(0)("retries", self.retries),
        )

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # its client may hold a lock, and copies must share its limit on calls

    def act(self, seat: Seat) -> int:
        """The action for a seat that is being asked."""
        return TextPlayer(seat.rules, 0, self).act(seat)

    def act_batch(self, batch: Batch) -> Array:
        """An action for each game of a batch."""
        return TextPlayer(batch.rules, 0, self).act_batch(batch)

    def submit(self, seat: Seat) -> Future[Answer]:
        """Starts to ask the model, and returns at once. It is not asked if there is one choice."""
        move, legal = int(seat.world().games["moves"][0]), seat.legal_actions
        if not legal:
            raise ValueError(f"player_{seat.index} is not being asked, so it has no action")
        seat = seat.from_memory() if self.memory == "none" else seat
        if len(legal) > 1:
            return in_background(self._ask(move, seat.index, prompt_for(seat), seat.menu))
        done: Future[Answer] = Future()
        done.set_result(Answer(move, seat.index, "", (), seat.menu.key(legal[0]), legal[0]))
        return done

    async def _ask(self, move: int, seat: int, prompt: str, menu: Menu) -> Answer:
        replies: tuple[str, ...] = ()
        # A slot is held through the backoff, which is what a busy service asks for.
        async with _SLOTS.setdefault(self, asyncio.Semaphore(self.concurrency)):
            asked = prompt
            for _ in range(self.tries):
                reply = await reply_to(asked, self.complete, self.name, self.timeout, self.retries)
                replies += (reply,)
                if (action := read_reply(reply, menu)) is not None:
                    return Answer(move, seat, prompt, replies, menu.key(action), action)
                asked = asked_again(asked, reply, menu)
        return Answer(move, seat, prompt, replies, None, None)


class TextPlayer(Bot):
    """A `TextBot` at games of one set of rules."""

    def __init__(self, rules: Rules, seed: int | None, text_bot: TextBot) -> None:
        super().__init__(text_bot.name, rules, seed)
        self.text_bot, self._observer = text_bot, Observer(rules, memory=text_bot.memory)
        self.last_answer: Answer | None = None  # to `act`

    def prepare(self, states: StateArray) -> None:
        self._observer.prepare(states)
        states.keep_histories()

    def act(self, seat: Seat) -> int:
        self._check_rules(seat.rules)
        (self.last_answer,) = _results([self.text_bot.submit(seat)])
        return self._action(self.last_answer)

    def act_batch(self, batch: Batch) -> Array:
        self._check_rules(batch.rules)
        batch.keep_histories()
        return np.maximum(self._decide(batch.states, every_seat(len(batch)), batch.memory), 0)

    def decide(self, states: StateArray, seats: Array, seeds: Array) -> Array:
        return self._decide(states, seats, "perfect")

    def submit(self, states: StateArray, row: int, memory: str = "perfect") -> Future[Answer]:
        """`TextBot.submit`, for the seat that one of these games asks."""
        self.prepare(states)
        index = int(states.games["asked"][row])
        events = recall(states, row, index, memory)
        return self.text_bot.submit(Seat(states.select(row), index, events, memory))

    def _decide(self, states: StateArray, seats: Array, memory: str) -> Array:
        rows, actions = np.flatnonzero(states.asks(seats)), np.full(len(states), -1, np.int64)
        answers = _results(self.submit(states, row, memory) for row in rows.tolist())
        actions[rows] = [self._action(answer) for answer in answers]
        return actions

    def _action(self, answer: Answer) -> int:
        if answer.action is None:
            raise NoChoiceError(
                f"bot {self.name!r} named no choice, with tries={self.text_bot.tries}: "
                f"its last reply ended {short_repr(answer.replies[-1][-70:])}"
            )
        return answer.action


def _results(submitted: Iterable[Future[Answer]]) -> list[Answer]:
    """On an error or Ctrl-C, the calls that still wait are dropped, and so not paid for."""
    futures: list[Future[Answer]] = []
    try:
        futures.extend(submitted)
        for future in wait(futures, return_when=FIRST_EXCEPTION).done:
            future.result()
        return [future.result() for future in futures]
    finally:
        for future in reversed(futures):  # or a freed slot would go to the next
            future.cancel()

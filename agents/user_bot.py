"""Bots that users write in Python: a class with `act(seat)`, or a function of `seat`."""

import importlib
import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from agents.bot import Bot, every_seat
from cardtable.compiler import Array
from cardtable.core.actions import check_answer
from cardtable.core.game import Rules
from cardtable.core.state_array import StateArray
from cardtable.envs.batch import Batch
from cardtable.envs.seat import Seat
from cardtable.render.recall import recall

Actor: TypeAlias = Callable[[Seat], Any]


NETWORKS = "Wrap a network in agents.Policy, or a MaskablePPO in agents.Policy.from_sb3."


def _takes_one(function: Any) -> bool:
    try:
        inspect.signature(getattr(function, "forward", function)).bind(None)
    except TypeError:
        return False
    except ValueError:  # it does not say
        pass
    return True


def import_bot(spec: str) -> Any:
    """The class or function that `my_module:MyBot` names."""
    module_name, _, attribute = spec.partition(":")
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise ValueError(
            f"bot {spec!r}: importing {module_name!r} failed with {type(error).__name__}: {error}"
        ) from error
    if not hasattr(module, attribute):
        raise ValueError(f"bot {spec!r}: the module {module_name!r} has no {attribute!r}")
    return getattr(module, attribute)


class UserBot(Bot):
    """Hands a user's bot a `Seat` for each question, and checks its answer."""

    def __init__(self, name: str, rules: Rules, seed: int | None, source: Any) -> None:
        super().__init__(name, rules, seed)
        has_act = callable(getattr(source, "act", None))
        if not has_act and (inspect.isclass(source) or not callable(source)):
            raise ValueError(
                f"bot {name!r:.80} must be a class with act(seat), or a function of seat. "
                + NETWORKS
            )
        if not has_act and not _takes_one(source):
            raise ValueError(f"bot {name!r:.80} cannot be called with a seat alone. {NETWORKS}")
        answers = source.act if has_act else source
        if any(map(inspect.iscoroutinefunction, (answers, type(answers).__call__))):
            raise ValueError(
                f"bot {name!r:.80} is async, and a bot must return its action: use a plain def, "
                "or for a language model agents.TextBot, whose function may be async"
            )
        self._source = source
        self._own: Actor | None = None
        self._seated: dict[tuple[int, int], tuple[int, Actor]] = {}

    def new_actor(self) -> Actor:
        """The bot as a function of `seat`. A class is made anew, so it remembers nothing."""
        made: Any = self._source() if inspect.isclass(self._source) else self._source
        actor: Actor = getattr(made, "act", made)
        return actor

    def act(self, seat: Seat) -> int:
        self._own = self._own or self.new_actor()
        return self._ask(self._own, seat)

    def prepare(self, states: StateArray) -> None:
        states.keep_histories()

    def act_batch(self, batch: Batch) -> Array:
        self._check_rules(batch.rules)
        batch.keep_histories()
        actions = self._decide(batch.states, every_seat(len(batch)), batch.seeds, batch.memory)
        return np.maximum(actions, 0)

    def decide(self, states: StateArray, seats: Array, seeds: Array) -> Array:
        return self._decide(states, seats, seeds, "perfect")

    def _decide(self, states: StateArray, seats: Array, seeds: Array, memory: str) -> Array:
        actions, asked = np.full(len(states), -1, np.int64), states.asked
        for row in np.flatnonzero(states.asks(seats)).tolist():
            index, game = int(asked[row]), int(seeds[row]) ^ int(states.deal_ids[row])
            # Each seat of each new game gets a bot of its own.
            if self._seated.get((row, index), (None,))[0] != game:
                self._seated[row, index] = game, self.new_actor()
            seat = Seat(states.select(row), index, recall(states, row, index, memory), memory)
            actions[row] = self._ask(self._seated[row, index][1], seat)
        return actions

    def _ask(self, actor: Actor, seat: Seat) -> int:
        legal = seat.legal_actions  # now, since the bot may write to its seat
        answer = actor(seat)
        with self._blamed():
            return check_answer(self.rules, answer, legal)

"""A user's `Policy` at a referee's tables, where a fault costs only the games that caused it."""

import dataclasses
from typing import Any

import numpy as np

import agents
from agents.policy import Policy, PolicyError
from cardtable.compiler import Array
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray
from experiments.tournament.chunk import Cause, ForfeitError, LostWorkerError
from experiments.tournament.hosting.bot_process import BotProcess

_PROBES = 8  # games on which a policy that has never answered is tried, before it is given up
_COSTLY = (Cause.TIMEOUT, Cause.CRASH)


class PolicyPlayer:
    """The games, the checks and the draws are here. The bot's process gets only the arrays."""

    def __init__(self, policy: Policy, process: BotProcess, limit: float) -> None:
        self._policy = dataclasses.replace(policy, function=self._call, timeout=None)
        self._process, self._limit = process, limit
        self._inputs: tuple[Array, ...] = ()  # of the latest call
        self._answered: tuple[Array, ...] = ()  # one row to which it once replied
        self._is_given_up = False
        self._most: int | None = None  # games a call, once more have proved too many for it

    def begin(self, states: StateArray, seed: int) -> None:
        """`seed` is for the global generators of its process."""
        self._bot = agents.load(self._policy, states.rules)
        self._bot.prepare(states)
        self._new_seed: int | None = seed

    def decide(
        self, states: StateArray, seats: Array, seeds: Array
    ) -> tuple[Array, dict[int, ForfeitError], float]:
        """An action for each game that asks one of `seats`, or else its fault; and the seconds.

        A call that fails as a whole is made again in halves, until single games are left.
        """
        actions, faults = np.full(len(states), -1), dict[int, ForfeitError]()
        asked = np.flatnonzero(states.asks(seats))
        parts = np.array_split(asked, -(-len(asked) // self._most) or 1) if self._most else [asked]
        was_late, largest, self._seconds = False, 0, 0.0
        while parts:
            if not len(part := parts.pop()):
                continue
            own = np.zeros_like(seats)
            own[part] = seats[part]
            try:
                actions[part] = self._bot.decide(states, own, seeds)[part]
                largest = max(largest, len(part))
            except PolicyError as error:
                fault, rows = _forfeit(error), error.rows
                was_late |= fault.cause is Cause.TIMEOUT
                parts.append(np.setdiff1d(part, rows))
                if 1 < len(rows) == len(self._inputs[0]) and not self._is_broken(fault):
                    parts += np.array_split(rows, 2)
                else:
                    faults.update(dict.fromkeys(rows.tolist(), fault))
        if was_late and not faults:  # too slow for so many at once, and for no one game
            self._most = largest
        return actions, faults, self._seconds

    def _is_broken(self, fault: ForfeitError) -> bool:
        """Whether it hangs or crashes on anything, which would take hours to learn game by game."""
        if fault.cause not in _COSTLY:
            return False
        if self._answered:
            return not self._answers(self._answered)
        if not self._is_given_up:
            inputs = self._inputs
            rows = np.argsort(fold_in(0, np.arange(len(inputs[0]))))[:_PROBES]
            probes = (tuple(array[[row]] for array in inputs) for row in rows)
            self._is_given_up = not any(map(self._answers, probes))
        return self._is_given_up

    def _answers(self, inputs: tuple[Array, ...]) -> bool:
        try:
            self._call(*inputs)
        except ForfeitError as fault:
            return fault.cause not in _COSTLY
        return True

    def _call(self, *inputs: Array, killed_before: bool = False) -> Any:
        self._inputs, seed, self._new_seed = inputs, self._new_seed, None
        try:
            output, seconds = self._process.evaluate(inputs, seed, self._limit)
        except LostWorkerError as loss:
            if killed_before:
                raise ForfeitError(Cause.CRASH, str(loss)) from None
            self._new_seed = seed
            return self._call(*inputs, killed_before=True)
        self._answered = self._answered or tuple(array[:1].copy() for array in inputs)
        self._seconds += seconds
        return output


def _forfeit(error: PolicyError) -> ForfeitError:
    if error.__cause__ is None:
        return ForfeitError(Cause.ILLEGAL_ACTION, str(error))
    if isinstance(error.__cause__, ForfeitError):
        fault = error.__cause__
        if fault.cause is not Cause.ERROR:
            return fault
        return ForfeitError(fault.cause, f"{fault.traceback}\nIt was given {error.given}.")
    raise error.__cause__  # it could not be loaded here, which is no fault of its play

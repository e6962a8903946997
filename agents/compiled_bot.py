"""Bots that think in compiled code, so that their moves never return to Python."""

import functools
import importlib
from typing import Any

import numpy as np

from agents.bot import Bot
from cardtable.compiler import Array, Modules, kernel, prefetch, scratch
from cardtable.core.checks import check_rewards
from cardtable.core.game import Rules
from cardtable.core.moves import forced_action, move, pruner_of
from cardtable.core.players import EVERYONE, includes
from cardtable.core.rng import RNG, fold_in, reseed
from cardtable.core.state import is_over
from cardtable.core.state_array import StateArray
from cardtable.envs.single_agent import Learners
from cardtable.layout import fill
from cardtable.pickling import reduced

_NONE, _NO_MASKS = np.zeros(0, np.int64), np.zeros((0, 0), np.int8)
_NO_LEARNERS = Learners(_NONE, _NONE, False, _NO_MASKS, _NO_MASKS)


class CompiledBot(Bot):
    """Plays by `policy.choose(state, setup, rng, *helpers, *arguments)`.

    `policy` and `helpers` are modules of compiled functions. A policy is handed the true state, for
    speed, and must read of it only what the seat that is asked knows; twin deals test that.
    """

    is_built_in = False

    def __init__(
        self,
        name: str,
        rules: Rules,
        seed: int | None,
        policy: Any,
        helpers: tuple[Any, ...] = (),
        arguments: tuple[Any, ...] = (),
    ) -> None:
        super().__init__(name, rules, seed)
        modules: tuple[Any, ...] = (rules.game.engine, policy, *helpers)
        self._modules = tuple(module.__name__ for module in modules)  # names can be pickled
        self.arguments = arguments

    def __reduce_ex__(self, protocol: Any) -> Any:
        if not self.is_built_in:
            return super().__reduce_ex__(protocol)
        chance = {"seed": self._seed, "calls": self._calls}
        return reduced("bot", {"name": self.name, "rules": self.rules, **chance})

    def decide(self, states: StateArray, seats: Array, seeds: Array) -> Array:
        actions = np.full(len(states), -1, np.int64)
        seats, no_rewards = states.check_seat_sets(seats), np.zeros((0, 0), np.float32)
        inputs = *self._inputs(states, seeds), no_rewards, actions, *_NO_LEARNERS
        states.read(_kernel(self._modules), seats, *inputs, 1)
        return actions

    def play_seats(self, states: StateArray, seats: Array, seeds: Array, rewards: Array) -> int:
        if states.notes is not None:  # which are taken move by move
            return super().play_seats(states, seats, seeds, rewards)
        check_rewards(states.rules, rewards, len(states))
        inputs = *self._inputs(states, seeds), rewards, _NONE, *_NO_LEARNERS
        return states.play_in_runs(_kernel(self._modules), seats, *inputs)

    def play_around(
        self, states: StateArray, playing: Array, seeds: Array, rewards: Array, learners: Learners
    ) -> None:
        """See `Player`. It trusts the arrays."""
        self._check_rules(states.rules)
        inputs = seeds, self.arguments, rewards, _NONE, *learners
        states.play_in_runs(_kernel(self._modules), playing.view(np.uint8), *inputs)

    def _inputs(self, states: StateArray, seeds: Array) -> tuple[Array, tuple[Any, ...]]:
        self._check_rules(states.rules)
        if np.shape(seeds) != (len(states),):
            raise ValueError(f"seats and seeds must each have {len(states)} entries")
        return np.ascontiguousarray(seeds, np.uint64), self.arguments


@functools.cache
def _kernel(names: tuple[str, ...]) -> Any:
    modules: list[Any] = [importlib.import_module(name) for name in names]
    engine, policy, helpers = modules[0], modules[1], Modules(modules[2:])
    pruner = pruner_of(engine)

    @kernel(*modules)
    def run(
        states: Array,
        setups: Array,
        seats: Array,
        seeds: Array,
        arguments: tuple[Any, ...],
        rewards: Array,
        actions: Array,
        learners: Array,
        answers: Array,
        prunes: bool,
        legal: Array,
        shown: Array,
        most: int,
    ) -> int:
        """Writes one choice a game into `actions`, or if that is empty, plays up to `most`."""
        setup, rng, moves = setups[0], scratch(1, RNG)[0], 0
        for row in range(len(states)):
            if not seats[row]:  # without touching the game, which may not be in the cache
                continue
            state, stop = states[row], moves + most
            if row + 1 < len(states) and seats[row + 1]:
                prefetch(states, row + 1)
            own, learner, answer = seats[row] + 0, -1, -1
            if len(learners):
                own, learner, answer = EVERYONE, learners[row], answers[row]
            while includes(own, state.asked) and not is_over(state) and moves < stop:
                if state.asked != learner:
                    reseed(rng, fold_in(seeds[row], state.moves))
                    action = policy.choose(state, setup, rng, *(helpers + arguments))
                elif answer >= 0:
                    action, answer = answer, -1
                else:
                    masks = legal[row], shown[row]
                    action = forced_action(engine, pruner, state, setup, prunes, masks)
                if len(actions):
                    actions[row] = action
                if len(actions) or action < 0:
                    break
                move(engine, state, setup, action, rewards[row])
                moves += 1
            if len(learners) and is_over(state):
                fill(legal[row], 0)
                fill(shown[row], 0)
        return moves

    return run

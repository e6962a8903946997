"""Bots that think in compiled code, so that their moves never return to Python."""

import functools
import importlib
from types import ModuleType
from typing import Any

import numpy as np

from agents.bot import Bot
from cardtable.chance import DICE, derive
from cardtable.jit import Array, Modules, kernel, prefetch, scratch
from cardtable.kernels import advance, pay
from cardtable.options import Rules
from cardtable.seats import includes
from cardtable.state import is_over
from cardtable.states import States


class CompiledBot(Bot):
    """Plays by `brain.choose(game, setup, dice, *aides, *arguments)`.

    `brain` and `aides` are modules of compiled functions. A brain is handed the true record, for
    speed, and must read of it only what the seat that is asked knows; twin deals test that.
    """

    def __init__(
        self,
        name: str,
        rules: Rules,
        seed: int | None,
        brain: ModuleType,
        aides: tuple[Any, ...] = (),
        arguments: tuple[Any, ...] = (),
    ) -> None:
        super().__init__(name, rules, seed)
        modules: tuple[Any, ...] = (rules.game.engine, brain, *aides)
        self._modules = tuple(module.__name__ for module in modules)  # names can be pickled
        self.arguments = arguments

    def decide(self, states: States, seats: Array, seeds: Array) -> Array:
        actions = np.full(len(states), -1, np.int64)
        self._run(states, seats, seeds, np.zeros((0, 0), np.float32), actions)
        return actions

    def play_seats(self, states: States, seats: Array, seeds: Array, rewards: Array) -> int:
        if rewards.shape != (len(states), self.rules.num_players):
            raise ValueError(f"rewards must be games by seats, not of shape {rewards.shape}")
        return self._run(states, seats, seeds, rewards, np.zeros(0, np.int64))

    def _run(self, states: States, seats: Array, seeds: Array, *out: Array) -> int:
        self._check_rules(states.rules)
        if not seats.shape == seeds.shape == (len(states),):
            raise ValueError(f"seats and seeds must each have {len(states)} entries")
        run = _kernel(self._modules)
        return int(run(states.games, self.rules.setup, self.arguments, seats, seeds, *out))


@functools.cache
def _kernel(names: tuple[str, ...]) -> Any:
    modules: list[Any] = [importlib.import_module(name) for name in names]
    engine, brain, aides = modules[0], modules[1], Modules(modules[2:])

    @kernel(*modules)
    def run(
        games: Array,
        setups: Array,
        arguments: tuple[Any, ...],
        seats: Array,
        seeds: Array,
        rewards: Array,
        actions: Array,
    ) -> int:
        """Writes one choice a game into `actions`, or plays on if that is empty."""
        setup, dice, moves = setups[0], scratch(1, DICE)[0], 0
        for row in range(len(games)):
            if not seats[row]:  # without touching the game, which may not be in the cache
                continue
            game = games[row]
            if row + 1 < len(games) and seats[row + 1]:
                prefetch(games, row + 1)
            while includes(seats[row], game.asked) and not is_over(game):
                dice.rng = derive(seeds[row], game.moves)
                action = brain.choose(game, setup, dice, *(aides + arguments))
                if len(actions):
                    actions[row] = action
                if len(actions) or action < 0:
                    break
                advance(engine, game, setup, action)
                if game.scored:
                    pay(engine, game, setup, rewards[row])
                moves += 1
        return moves

    return run

"""What a decision lost against a better action, in worlds that its seat could not tell apart.

The greatest of several noisy estimates is too high. So the better action is picked in some worlds,
by any means that is quick, and its gain is measured in others, by playing them to the end.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from agents.bot import Bot, every_seat
from agents.description import Search, SearchModel, describe
from agents.luck.value import ValueFunction, play
from cardtable.compiler import Array, kernel
from cardtable.core.engine import Engine
from cardtable.core.observer import Observer
from cardtable.core.registry import GAMES
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray

FEWEST_WORLDS, MOST_WORLDS = 100, 1000
_EFFORT = 2_000_000  # by default, the worlds times the square of a game's moves, for each seat
_HEATS = ((0.15, 2), (0.35, 1))  # the share of the worlds, and how many actions go on
_EVIDENCE = 1.0  # standard errors, by which an action must look better than the one played
_AT_ONCE = 8192  # games in memory


class Choices(NamedTuple):
    """Some decisions of one seat."""

    seat: int
    positions: StateArray
    chosen: Array
    seeds: Array  # which must owe nothing to the deal

    def select(self, rows: Any) -> "Choices":
        return Choices(self.seat, self.positions.select(rows), self.chosen[rows], self.seeds[rows])

    def fork(self, key: int) -> "Choices":
        """The same decisions, with other worlds."""
        return self._replace(seeds=fold_in(self.seeds, key))


class Judge:
    """`bot` plays every seat after the decision."""

    def __init__(self, bot: Bot, worlds: int | None = None) -> None:
        self.bot, rules = bot, bot.rules
        self._sensible = Observer(rules, actions="sensible")
        self._value = ValueFunction(rules, [bot]) if describe(rules.game).luck else None
        self._model: Any = _search_model(rules.game.engine)
        self.worlds = worlds or self._affordable_worlds()

    def pick(self, choices: Choices) -> Array:
        """For each decision an action that looks better than the chosen one, or else that one."""
        rows = np.arange(len(choices.chosen))
        running = self._sensible.action_masks(choices.positions) == 1
        running[rows, choices.chosen] = False
        gains = np.zeros((*running.shape, 0), np.float32)
        for heat, (share, places) in enumerate(_HEATS):
            worlds = max(2, round(share * self.worlds))
            latest = self._gains(choices.fork(1 + heat), running, worlds, self._estimate)
            gains = np.concatenate([gains, latest], axis=2)
            order = np.where(running, -gains.mean(axis=2), np.inf).argsort(kind="stable")
            running[rows[:, None], order[:, places:]] = False
        best = gains[rows, running.argmax(axis=1)]
        is_better = best.mean(axis=1) > _EVIDENCE * standard_error(best)
        return np.where(is_better & running.any(axis=1), running.argmax(axis=1), choices.chosen)

    def measure(self, choices: Choices, better: Array, worlds: int) -> Array:
        """Decisions by worlds: the share of the win that `better` gains over the chosen action."""
        actions = np.arange(len(self.bot.rules.action_names))
        tried = (actions == better[:, None]) & (actions != choices.chosen[:, None])
        return self._gains(choices.fork(0), tried, worlds, self._play_out).sum(axis=1)

    def _gains(
        self, choices: Choices, tried: Array, worlds: int, value: Callable[..., Array]
    ) -> Array:
        """Decisions by actions by worlds. All the actions of a decision meet the same worlds."""
        rows, tried = np.arange(len(tried)), tried.copy()
        tried[rows, choices.chosen] = tried.any(axis=1)
        values = np.zeros((*tried.shape, worlds), np.float32)
        trials = np.argwhere(np.broadcast_to(tried[..., None], values.shape))
        for first in range(0, len(trials), _AT_ONCE):
            row, action, world = trials[first : first + _AT_ONCE].T
            games, seeds = choices.positions.select(row), fold_in(choices.seeds[row], world)
            self._redeal(games, choices.seat, seeds)
            self.bot.prepare(games)
            play(games, action)
            values[row, action, world] = value(games, fold_in(seeds, 2**62))[:, choices.seat]
        return (values - values[rows, choices.chosen, None]) * tried[..., None]

    def _redeal(self, games: StateArray, seat: int, seeds: Array) -> None:
        """The search's worlds also follow what the others' play tells of their cards."""
        if self._model is None:
            games.redeal(seat, seeds)
        else:
            games.read(_determinize(self._model), seat, seeds)
        games.renew_ids(np.arange(len(games)))

    def _estimate(self, games: StateArray, seeds: Array) -> Array:
        if self._value is None:
            return self._play_out(games, seeds)
        return self._value(games, np.zeros((len(games), games.rules.num_players), int), seeds)

    def _play_out(self, games: StateArray, seeds: Array) -> Array:
        """Games by seats. A game that nobody wins is worth nothing to anybody."""
        rewards = np.zeros((len(games), games.rules.num_players), np.float32)
        self.bot.play_seats(games, every_seat(len(games)), seeds, rewards)
        return games.win_shares

    def _affordable_worlds(self) -> int:
        """A game that is twice as long has twice the decisions, with rollouts twice as long."""
        seeds = np.arange(64, dtype=np.uint64)
        games = StateArray.dealt(self.bot.rules, seeds)
        self.bot.prepare(games)
        self._play_out(games, fold_in(seeds, 2**62))
        worlds = _EFFORT * games.rules.num_players / games.games["moves"].mean() ** 2
        return int(np.clip(round(worlds, -2), FEWEST_WORLDS, MOST_WORLDS))


def standard_error(gains: Array) -> Array:
    """Of the mean of each row."""
    return gains.std(axis=-1, ddof=1) / np.sqrt(gains.shape[-1])


def _search_model(engine: Engine) -> SearchModel | None:
    """A model reads an engine's states, so it serves any game that has that engine."""
    alike = (describe(game) for game in GAMES.values() if game.engine is engine)
    bots = (bot for description in alike for bot in description.bots.values())
    return next((bot.model for bot in bots if isinstance(bot, Search)), None)


@functools.cache
def _determinize(model: Any) -> Any:
    @kernel(model)
    def determinize(states: Array, setups: Array, seat: int, seeds: Array) -> None:
        for row in range(len(states)):
            model.determinize(states[row], setups[0], seat, seeds[row])

    return determinize

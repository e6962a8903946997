"""The luck of a game: the terms for chance of AIVAT (Burch and others, AAAI 2018).

At the deal, and at each move that turns on chance, a seat's luck grows by the value of what came,
less the mean value of what might have. Its mean is 0, whoever plays and however poor the value
function is, since no bot knows the order of the pile or the random numbers to come: given all that
has happened, the true future is just one more draw of `shuffle_future`. So a win less its luck has
the mean of a win, even in a game that is cut short by a forfeit.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agents.bot import Bot
from agents.luck.kernels import kernels
from agents.luck.value import ValueFunction, luck_of, play
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray

OTHER_DEALS = 32  # with which the true deal is compared
FUTURES = 4  # in which what came is valued; each of its alternatives is valued in one of them
_AT_ONCE = 128  # deals or moves, whose worlds then stay in the processor's cache
_PROBE, _BRANCHES, _FUTURES = range(3)  # keys of the seeds of one deal or move


class _Moves(NamedTuple):
    """Some moves that turn on chance."""

    games: Array
    before: Array  # states, as rows of bytes
    actions: Array
    seeds: Array


class LuckMeter:
    """`bots` are as `ValueFunction` takes them."""

    def __init__(self, rules: Rules, bots: Sequence[Bot | None]) -> None:
        model = luck_of(rules).model
        self._rules, self._value = rules, ValueFunction(rules, bots)
        self._kernels, self._branches = kernels(model), model.BRANCHES

    def measure(
        self, deals: Array, seatings: Array, actions: Sequence[Sequence[int]], seeds: Array
    ) -> Array:
        """Games by seats, in wins. A game is its deal's seed, its bots and its actions so far.

        `seeds` choose what might have been, and must be unrelated to those of deals and bots.
        """
        luck = np.zeros(seatings.shape)
        for first in range(0, len(deals), _AT_ONCE):
            some = slice(first, first + _AT_ONCE)
            luck[some] = self._of_deals(deals[some], seatings[some], fold_in(seeds[some], 0))
        for moves in _in_blocks(self._chance_moves(deals, actions, seeds)):
            np.add.at(luck, moves.games, self._of_moves(moves, seatings[moves.games]))
        return luck

    def _of_deals(self, deals: Array, seatings: Array, seeds: Array) -> Array:
        others = fold_in(fold_in(seeds, _BRANCHES)[:, None], np.arange(OTHER_DEALS))
        came, might = (StateArray.dealt(self._rules, dealt.ravel()) for dealt in (deals, others))
        return self._compare(came, might, np.full(others.shape, 1 / OTHER_DEALS), seatings, seeds)

    def _of_moves(self, moves: _Moves, seatings: Array) -> Array:
        shares = np.empty((len(moves.games), self._branches))
        move, index = np.indices(shares.shape).reshape(2, -1)
        came, might = self._states(moves.before.copy()), self._states(moves.before[move])
        might.read(
            self._kernels.branch, fold_in(moves.seeds, _BRANCHES)[move], index, shares.ravel()
        )
        play(came, moves.actions)
        play(might, moves.actions[move])
        return self._compare(came, might, shares, seatings, moves.seeds)

    def _compare(
        self, came: StateArray, might: StateArray, shares: Array, seatings: Array, seeds: Array
    ) -> Array:
        """`shares` is events by their alternatives, which `might` holds end to end.

        Each is set against what came in the same future, so that the luck of that cancels.
        """
        events, others = shares.shape
        futures = fold_in(fold_in(seeds, _FUTURES)[:, None], np.arange(FUTURES))
        future_of = np.arange(others) % FUTURES
        copies = self._states(_bytes(came).repeat(FUTURES, axis=0))
        true = self._value(copies, seatings.repeat(FUTURES, axis=0), futures.ravel())
        other = self._value(might, seatings.repeat(others, axis=0), futures[:, future_of].ravel())
        gains = true.reshape(events, FUTURES, -1)[:, future_of] - other.reshape(events, others, -1)
        return (shares[..., None] * gains).sum(axis=1)

    def _chance_moves(
        self, deals: Array, actions: Sequence[Sequence[int]], seeds: Array
    ) -> Iterator[_Moves]:
        """Plays the games again, all in step."""
        lengths = np.array([len(played) for played in actions])
        starts, flat = lengths.cumsum() - lengths, np.fromiter(itertools.chain(*actions), np.int64)
        games, states = np.arange(len(deals)), StateArray.dealt(self._rules, deals)
        for move in range(lengths.max()):
            goes_on = lengths[games] > move
            games, before = games[goes_on], _bytes(states)[goes_on]
            played, own_seeds = flat[starts[games] + move], fold_in(seeds[games], 1 + move)
            found = self._turns_on_chance(before, played, fold_in(own_seeds, _PROBE))
            yield _Moves(games[found], before[found], played[found], own_seeds[found])
            play(states := self._states(before), played)

    def _turns_on_chance(self, states: Array, actions: Array, seeds: Array) -> Array:
        """Judged in a future that is not the true one, so what came cannot make itself count."""
        before, found = self._states(states.copy()), np.zeros(len(states), bool)
        before.read(self._kernels.shuffle, seeds)
        play(after := self._states(_bytes(before).copy()), actions)
        before.read(self._kernels.find_chance, after.games, found)
        return found

    def _states(self, rows: Array) -> StateArray:
        return StateArray(self._rules, rows.view(self._rules.game.engine.STATE).ravel())


def _bytes(states: StateArray) -> Array:
    """NumPy copies these many times faster than records."""
    return states.games.view(np.uint8).reshape(len(states), -1)


def _in_blocks(steps: Iterator[_Moves]) -> Iterator[_Moves]:
    """The same moves in the same order, however few or many each step has."""
    while some := _enough(steps):
        joined = [np.concatenate(parts) for parts in zip(*some, strict=True)]
        for first in range(0, len(joined[0]), _AT_ONCE):
            yield _Moves(*(part[first : first + _AT_ONCE] for part in joined))


def _enough(steps: Iterator[_Moves]) -> list[_Moves]:
    some, count = [], 0
    for moves in steps:
        some.append(moves)
        if (count := count + len(moves.games)) >= _AT_ONCE:
            break
    return some

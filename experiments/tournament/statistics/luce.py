"""Ratings from wins: Luce's choice model, which at a table of two is Bradley and Terry's.

Each seat wins with a chance in proportion to 10 ** (rating / 400) of its bot.
"""

import numpy as np
import scipy

from cardtable.compiler import Array

ELO = 400 / np.log(10)
_TOLERANCE = 1e-5  # of a step in log strength; what is left after it is about its square
_LONGEST_STEP = 3.0
_MOST_STEPS = 200


def ratings_against(opponents: Array, shares: Array) -> Array:
    """The ratings at which bots are expected to take their shares of the wins: samples by bots.

    `opponents` holds the fixed ratings of the other seats: samples by tables by seats.
    """
    tables = np.log(np.exp(opponents / ELO).sum(axis=2)).T[..., None]
    log_odds = scipy.special.logit(shares)
    low, high = tables.min(axis=0) + log_odds, tables.max(axis=0) + log_odds
    while (high - low).max() > _TOLERANCE:
        middle = (low + high) / 2
        is_low = scipy.special.expit(middle - tables).mean(axis=0) < shares
        low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
    return ELO * (low + high) / 2


class LuceModel:
    """Fits many samples at once. Its work grows with the seatings, not with seatings times bots.

    Inside, the last axis of every array is the sample.
    """

    def __init__(self, seatings: Array) -> None:
        self._bots = bots = int(seatings.max()) + 1
        # The model knows no order of seats, so seatings of the same bots are one table.
        tables, table_of = np.unique(np.sort(seatings), axis=0, return_inverse=True)
        self._seated = tables.T
        self._left, self._right = np.triu_indices(seatings.shape[1], 1)
        self._places_by_bot = _summing(seatings, bots)
        self._places_by_table = _summing(np.repeat(table_of, seatings.shape[1]), len(tables))
        self._seats_by_bot = _summing(self._seated, bots)
        self._seats_by_pair = _summing(
            self._seated[self._left] * bots + self._seated[self._right], bots**2
        )
        self._is_first_seat = np.diff(self._seated, axis=0, prepend=-1)[..., None] != 0

    def fit(self, wins: Array, near: Array | None = None) -> Array:
        """The most likely ratings, with a mean of 0: samples by bots.

        `wins` is samples by seatings by seats, and each bot must have some wins and some losses.
        Newton's method finds the log strengths at which each bot is expected to win as often as
        it did. It is quicker from ratings `near` the answer.
        """
        by_place = np.ascontiguousarray(wins.reshape(len(wins), -1).T)
        games, won = self._places_by_table @ by_place, self._places_by_bot @ by_place
        played = self._by_bot(self._is_first_seat * games)
        strengths = np.zeros_like(won) + (0 if near is None else near[:, None] / ELO)
        last, reach = np.zeros_like(won), np.full(len(wins), _LONGEST_STEP)
        moving = np.arange(len(wins))
        for _ in range(_MOST_STEPS):
            step = self._step(*(part.take(moving, 1) for part in (strengths, games, played, won)))
            # A sample that turns back has overshot, and could swing to and fro for ever.
            reach[moving] /= np.where((step * last[:, moving]).sum(axis=0) < 0, 1.5, 1)
            length = np.abs(step).max(axis=0)
            last[:, moving] = step * reach[moving] / np.maximum(length, reach[moving])
            strengths[:, moving] += last[:, moving]
            moving = moving[np.minimum(length, reach[moving]) > _TOLERANCE]
            if not len(moving):
                break
        return ELO * (strengths - strengths.mean(axis=0)).T

    def _step(self, strengths: Array, games: Array, played: Array, won: Array) -> Array:
        """Compares wins as log odds, which are nearly linear even for a bot that never loses."""
        chances = np.exp(strengths - strengths.max(axis=0))[self._seated]
        chances /= chances.sum(axis=0)
        by_seat = chances * games
        expected = self._by_bot(by_seat)
        lost, expected_lost = (
            np.maximum(played - wins, 1e-15 * played) for wins in (won, expected)
        )
        errors = (np.log(expected / expected_lost) - np.log(won / lost)).T
        spread = (expected * expected_lost / played).T[..., None]

        rivalry = (by_seat[self._left] * chances[self._right]).reshape(-1, len(errors))
        slopes = -(self._seats_by_pair @ rivalry).T.reshape(-1, self._bots, self._bots)
        slopes = slopes + slopes.swapaxes(1, 2)
        own = np.arange(self._bots)
        slopes[:, own, own] = 0
        slopes[:, own, own] = -slopes.sum(axis=2)
        slopes /= spread
        # Adding a constant to all strengths changes nothing. This term pins that down, and takes
        # up the part of the errors that no step can mend.
        slopes += spread / spread.sum(axis=1, keepdims=True)
        step = np.linalg.solve(slopes, -errors[..., None])[..., 0].T
        return step - step.mean(axis=0)

    def _by_bot(self, by_seat: Array) -> Array:
        return self._seats_by_bot @ by_seat.reshape(self._seated.size, -1)


def _summing(groups: Array, count: int) -> "scipy.sparse.csr_array":
    """The matrix that adds up rows by their group."""
    rows = np.arange(groups.size)
    return scipy.sparse.csr_array((np.ones(len(rows)), (groups.ravel(), rows)), (count, len(rows)))

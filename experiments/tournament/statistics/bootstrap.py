"""95% intervals from the Bayesian bootstrap, over whole deals.

The games of one deal share their luck, so they are resampled together: each deal gets a random
weight. So does a prior of half a lucky deal for each bot, which keeps a rating finite and its
interval open when a bot wins or loses every game. In a lucky deal, a bot wins as many games as it
plays from one seat, since that is how a weak bot's rare wins come. For independent games between
two bots, the result is Jeffreys' interval.
"""

import math
import statistics
from typing import NamedTuple

import numpy as np
import scipy

from cardtable.compiler import Array

RESAMPLES = 2000
CONFIDENCE = 0.95
NORMAL_MARGIN = statistics.NormalDist().inv_cdf((1 + CONFIDENCE) / 2)  # in standard errors
PRIOR_DEALS = 0.5
ALL = slice(None)
_LEAST_PRIOR = 1e-5  # below any that an interval's end depends on; it keeps the fit well posed


class Estimate(NamedTuple):
    """A value and its 95% interval, whose ends are NaN if one observation is all there is."""

    value: float
    low: float = math.nan
    high: float = math.nan

    @property
    def width(self) -> float:
        return self.high - self.low


def student_margin(freedom: float) -> float:
    """In place of `NORMAL_MARGIN`, where the standard error is itself estimated."""
    return float(scipy.special.stdtrit(freedom, (1 + CONFIDENCE) / 2))


class Bootstrap:
    """Samples of sums over blocks of deals. Sample 0 is the data as it is."""

    def __init__(self, blocks: int, seed: int, resamples: int = RESAMPLES) -> None:
        self.count, self._random = 1 + resamples, np.random.default_rng(seed)
        self._weights = self._random.exponential(size=(self.count, blocks))
        self._weights[0] = 1
        # A bootstrap of few deals is too narrow, by about as much as Student's t is wider.
        freedom = max(blocks - 1, 1)
        self._widening = student_margin(freedom) / NORMAL_MARGIN * np.sqrt((blocks + 1) / freedom)

    def sums(self, by_block: Array, samples: slice = ALL) -> Array:
        return np.tensordot(self._weights[samples], by_block, 1)

    def lucky_deals(self, bots: int) -> Array:
        """Draws the weight of the prior: samples by bots."""
        prior = self._random.gamma(PRIOR_DEALS, size=(self.count, bots))
        prior[0] = PRIOR_DEALS
        return np.maximum(prior, _LEAST_PRIOR)

    def estimate(self, samples: Array) -> Estimate:
        return self.estimates(samples[:, None])[0]

    def estimates(self, samples: Array) -> list[Estimate]:
        """One for each column."""
        tail = (1 - CONFIDENCE) / 2
        values, ends = samples[0], np.quantile(samples[1:], [tail, 1 - tail], axis=0)
        widened = values + self._widening * (ends - values)
        return [Estimate(*column) for column in np.vstack([values, widened]).T.tolist()]

    def rates(self, observed: Array, samples: Array) -> list[Estimate]:
        """Rates as they were observed, which the prior must not move, and their intervals."""
        return [
            Estimate(value, min(max(low, 0.0), value), max(min(high, 1.0), value))
            for value, (_, low, high) in zip(
                observed.tolist(), self.estimates(samples), strict=True
            )
        ]


class SampledWins:
    """Samples by seatings by seats, with the prior. A large field has too many to hold at once."""

    def __init__(self, bootstrap: Bootstrap, by_block: Array, seatings: Array) -> None:
        self._bootstrap, self._by_block, self._seatings = bootstrap, by_block, seatings
        bots = int(seatings.max()) + 1
        self.prior = bootstrap.lucky_deals(bots) / seatings.shape[1]  # for each of a bot's seats

    def at(self, samples: slice = ALL) -> Array:
        wins = self._bootstrap.sums(self._by_block, samples)
        wins += self.prior[samples].take(self._seatings, axis=1)
        return wins

    def sums(self, seatings: Array, weights: Array) -> Array:
        """Samples by columns. `weights` is some of the `seatings` by seats by columns."""
        played = self._bootstrap.sums(np.tensordot(self._by_block[:, seatings], weights, 2))
        seated = np.eye(self.prior.shape[1])[self._seatings[seatings]]
        return played + self.prior @ np.tensordot(seated, weights, ((0, 1), (0, 1)))

"""95% intervals from the Bayesian bootstrap, over whole deals.

The games of one deal share their luck, so they are resampled together: each deal gets a random
weight. So does a prior of half a lucky deal for each bot, which keeps a rating finite and its
interval open when a bot wins or loses every game. In a lucky deal, a bot wins as many games as it
plays from one seat, since that is how a weak bot's rare wins come. For independent games between
two bots, the result is Jeffreys' interval.
"""

from typing import NamedTuple

import numpy as np
import scipy

from cardtable.compiler import Array

RESAMPLES = 2000
CONFIDENCE = 0.95
PRIOR_DEALS = 0.5
_LEAST_PRIOR = 1e-5  # below any that an interval's end depends on; it keeps the fit well posed


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low


class Bootstrap:
    """Samples of sums over blocks of deals. Sample 0 is the data as it is."""

    def __init__(self, blocks: int, seed: int, resamples: int = RESAMPLES) -> None:
        self._random = np.random.default_rng(seed)
        self._weights = self._random.exponential(size=(1 + resamples, blocks))
        self._weights[0] = 1
        # A bootstrap of few deals is too narrow, by about as much as Student's t is wider.
        freedom, level = max(blocks - 1, 1), (1 + CONFIDENCE) / 2
        widths = scipy.special.stdtrit(freedom, level) / scipy.special.ndtri(level)
        self._widening = widths * np.sqrt((blocks + 1) / freedom)

    def sums(self, by_block: Array) -> Array:
        return np.tensordot(self._weights, by_block, 1)

    def wins(self, by_block: Array, seatings: Array) -> Array:
        """Like `sums`, with each bot's prior wins spread evenly over its seats."""
        bots = seatings.max() + 1
        prior = self._random.gamma(PRIOR_DEALS, size=(len(self._weights), bots))
        prior[0] = PRIOR_DEALS
        each_seat = np.maximum(prior, _LEAST_PRIOR) / seatings.shape[1]
        return self.sums(by_block) + each_seat[:, seatings]

    def estimate(self, samples: Array) -> Estimate:
        tail = (1 - CONFIDENCE) / 2
        value, ends = samples[0], np.quantile(samples[1:], [tail, 1 - tail])
        low, high = value + self._widening * (ends - value)
        return Estimate(float(value), float(low), float(high))

    def rate(self, observed: float, samples: Array) -> Estimate:
        """A rate as it was observed, which the prior must not move, and its interval."""
        _, low, high = self.estimate(samples)
        return Estimate(
            float(observed), *np.clip([low, high], [0, observed], [observed, 1]).tolist()
        )

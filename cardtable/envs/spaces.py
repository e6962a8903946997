"""Gymnasium's spaces, for any game."""

from typing import Any

import numpy as np
from gymnasium import spaces


class ActionSpace(spaces.Discrete):
    """`Discrete`, with the same masked samples at a fraction of the cost."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if type(mask) is np.ndarray and probability is None and mask.dtype == np.int8:
            legal = mask.nonzero()[0]
            count = len(legal)
            if count and mask.shape == (self.n,) and mask.tobytes().count(1) == count:
                return legal[self.np_random.integers(count)]
        return super().sample(mask, probability)

"""Gymnasium's spaces, for any game."""

from typing import Any

import numpy as np
from gymnasium import spaces

from cardtable.core.layout import Layout

_MASK = np.dtype(np.int8)


class ActionSpace(spaces.Discrete):
    """`Discrete`, with the same masked samples at a fraction of the cost."""

    # What its environment shows. A trainer that saves its spaces so saves that too.
    settings: dict[str, str] | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if type(mask) is np.ndarray and probability is None and mask.dtype is _MASK:
            legal = mask.nonzero()[0]
            count = len(legal)
            if count and mask.shape == (self.n,) and mask.tobytes().count(1) == count:
                # To draw from one uses no chance, so leaving it out keeps the stream.
                return legal[self.np_random.integers(count) if count > 1 else 0]
        return super().sample(mask, probability)


def observation_space(layout: Layout) -> spaces.Box:
    return spaces.Box(*layout.bounds(), dtype=layout.dtype)

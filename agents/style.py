"""The numbers by which a heuristic weighs its choices."""

from collections.abc import Mapping

import numpy as np

from cardtable.jit import Array, record


def styles(weights: Mapping[str, tuple[float, float]]) -> Array:
    """Two records for compiled code: the weights for two players, and those for more."""
    dtype = record(**dict.fromkeys(weights, np.float64))
    return np.array(list(zip(*weights.values(), strict=True)), dtype)

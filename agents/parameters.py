"""The numbers by which a heuristic weighs its choices."""

from collections.abc import Mapping

import numpy as np

from cardtable.compiler import Array, record


def param_sets(weights: Mapping[str, tuple[float, ...]]) -> Array:
    """A record for compiled code from each column of the weights."""
    dtype = record(**dict.fromkeys(weights, np.float64))
    return np.array(list(zip(*weights.values(), strict=True)), dtype)


def variant(like: Array, **weights: float) -> Array:
    """The same weights in every column, and 0 for all that are not given."""
    param_sets = np.zeros_like(like)
    for name, weight in weights.items():
        param_sets[name] = weight
    return param_sets

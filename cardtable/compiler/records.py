"""The types that compiled code is written in."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cardtable.compiler.settings import INTERPRETED

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one element of an array whose dtype comes from `record`


def record(**fields: Any) -> np.dtype[Any]:
    """The dtype of a record. A field is a type, or a (type, shape) pair."""

    def describe(name: str, field: Any) -> tuple[Any, ...]:
        kind, shape = field if isinstance(field, tuple) else (field, ())
        # Numba does all arithmetic in 64 bits. NumPy does so only if the operands are that wide.
        if INTERPRETED and np.issubdtype(kind, np.integer) and np.dtype(kind).itemsize < 8:
            kind = np.int64
        if np.dtype(kind).names:  # NumPy forgets the alignment of a nested np.record
            kind = np.dtype([(inner, kind[inner]) for inner in kind.names], align=True)
        return name, kind, shape

    layout = np.dtype([describe(*field) for field in fields.items()], align=True)
    return np.dtype((np.record, layout), align=True)

"""Sets as bit masks, and loops over the entries of a vector that such a set picks."""

import numpy as np

from cardtable.compiler import Array, inlined, scratch
from cardtable.compiler.vectors import (
    LANES,
    Vector,
    bits_of,
    count_bits,
    load,
    lowest_bit,
    store,
    vector,
)

_COUNTING = np.arange(LANES, dtype=np.int8)
HOT = 16
_IMPULSE = (np.arange(2 * HOT) == HOT - 1).astype(np.float32)


@inlined
def lanes() -> Vector:
    """0, 1, 2 and so on."""
    return vector(_COUNTING, 0, LANES)


@inlined
def nonzero_bits(values: Array, first: int) -> int:
    """Which of LANES entries, from the `first` on, are not 0."""
    start = max(0, min(first, len(values) - LANES))  # to read past the end is slower
    return bits_of(vector(values, start, LANES) != 0) >> first - start


@inlined
def nth_bit(bits: int, skip: int) -> int:
    """The position of a set bit among LANES, after `skip` others. It halves, with no branch."""
    position = 0
    for step in range(5):
        half = 16 >> step
        below = count_bits(bits >> position & (1 << half) - 1)
        is_above = skip >= below
        position, skip = position + half * is_above, skip - below * is_above
    return position


@inlined
def histogram(values: Vector, chosen: Vector) -> Vector:
    """How many of the chosen values are 0, 1, 2 and so on."""
    held, counts, left = scratch(LANES, np.int8), lanes() * 0, bits_of(chosen)
    store(held, 0, values)
    while left:
        counts = counts + (lanes() == held[lowest_bit(left)])
        left &= left - 1
    return counts


@inlined
def one_hot(position: int) -> Vector:
    """HOT floats. All are 0 for a position of -1."""
    return load(_IMPULSE, HOT - 1 - position, HOT)


@inlined
def put_one_hot(out: Array, at: int, stride: int, values: Vector) -> None:
    """In a row for each value that is not 0, writes a 1 in the column of that number."""
    left = bits_of(values != 0)
    while left:
        row = lowest_bit(left)
        out[np.uintp(at + row * stride + values[row])] = 1
        left &= left - 1

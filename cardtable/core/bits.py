"""Sets as bit masks, and loops over the entries of a vector that such a set picks."""

import numpy as np

from cardtable.compiler import Array, inlined
from cardtable.compiler.vectors import LANES, Vector, bits_of, count_bits, lowest_bit, vector

_COUNTING = np.arange(LANES, dtype=np.int8)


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
def tally(out: Array, at: int, values: Vector, chosen: Vector, amount: int) -> None:
    """Adds `amount` to `out[at + value]` for each of the chosen values."""
    left = bits_of(chosen)
    while left:
        out[np.uintp(at + values[lowest_bit(left)])] += amount
        left &= left - 1


@inlined
def put_one_hot(out: Array, at: int, stride: int, values: Vector) -> None:
    """In a row for each value that is not 0, writes a 1 in the column of that number."""
    left = bits_of(values != 0)
    while left:
        row = lowest_bit(left)
        out[np.uintp(at + row * stride + values[row])] = 1
        left &= left - 1

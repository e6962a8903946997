"""Short vectors, which compiled code keeps in registers and works on all at once.

Numba does arithmetic in 64 bits, so LLVM seldom makes good vector instructions of a loop over
bytes. These say it outright. Here is what each means, in NumPy; `vector_code.py` compiles them.

The operators are NumPy's, less the in-place ones, between two vectors of one length or a vector and
a number. In compiled code a result is as wide as the wider vector, and must not overflow.
"""

from typing import Any, TypeAlias

import numpy as np

from cardtable.compiler.records import Array

Vector: TypeAlias = Any

LANES = 32  # bytes that fill a register of AVX2


def vector(values: Array, at: int, length: int) -> Vector:
    """`values[at : at + length]`, with zeros past the end. The length is a constant."""
    part = values[at : at + length]
    padded = np.zeros(length, part.dtype if part.dtype.kind == "f" else np.int64)
    padded[: len(part)] = part
    return padded


def put_vector(out: Array, at: int, count: int, values: Vector) -> None:
    """Writes at most `count` entries, and none past the end."""
    room = out[at : at + max(0, min(count, len(values)))]
    room[:] = values[: len(room)]


def load(values: Array, at: int, length: int) -> Vector:
    """A quicker `vector`, for a part that lies within the array."""
    return vector(values[np.arange(at, at + length)], 0, length)


def store(out: Array, at: int, values: Vector) -> None:
    """A quicker `put_vector`, for a vector that fits."""
    out[np.arange(at, at + len(values))] = values


def look_up(table: Vector | Array, indices: Vector) -> Vector:
    """`table[indices]`, with 0 for an index that is negative or past the end.

    The table is a vector or a record's field, of at most 128 entries that fit in a byte. There are
    LANES indices.
    """
    is_inside = (indices >= 0) & (indices < len(table))
    return table[indices * is_inside].astype(np.int64) * is_inside


def where(condition: Vector, chosen: Vector | int, otherwise: Vector | int) -> Vector:
    return np.where(condition, chosen, otherwise)


def cast(values: Vector, dtype: Any) -> Vector:
    return values.astype(dtype if np.dtype(dtype).kind == "f" else np.int64)


def interleave(columns: tuple[Vector, ...]) -> Vector:
    """Columns of bytes as rows, end to end. Their number is a power of two."""
    return np.stack(columns, axis=1).ravel().astype(np.int64)


def sum_of(values: Vector) -> int:
    """Of bytes, like `max_of`."""
    return int(values.sum())


def max_of(values: Vector) -> int:
    return int(values.max())


def bits_of(condition: Vector) -> int:
    """Where it holds, as a bit mask. It has at most 63 entries."""
    return sum(1 << int(at) for at in np.flatnonzero(condition))


def count_bits(bits: int) -> int:
    return int(bits).bit_count()


def lowest_bit(bits: int) -> int:
    """The position of the lowest bit of a mask that is not 0."""
    return int(bits & -bits).bit_length() - 1

"""The observation vector as a list of named sections."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from cardtable.compiler import Array, Record, compiled, copy_range, inlined
from cardtable.compiler.vectors import LANES, Vector, cast, load

DIGITS = 4  # entries of a number that can pass 127
BASE = 128
EIGHTS = 8 * LANES  # bytes of eight vectors


class SectionSpec(NamedTuple):
    """What a game says of one section. `columns` names the entries of its last axis."""

    name: str
    shape: tuple[int, ...]
    low: int
    high: int
    meaning: str
    columns: Iterable[IntEnum | str] | None = None


@dataclass(frozen=True)
class Section:
    """Where a section lies in the vector, and what it holds."""

    slice: slice
    shape: tuple[int, ...]
    low: int
    high: int
    meaning: str
    columns: tuple[str, ...]

    def read(self, observation: Array) -> Array:
        """This section of one observation, or of a batch of them, in its own shape."""
        return observation[..., self.slice].reshape(*observation.shape[:-1], *self.shape)


class Layout(Mapping[str, Section]):
    """Name to section, in the order of the vector."""

    dtype: Any = np.int8

    def __init__(self, sections: Sequence[SectionSpec], dtype: Any = np.int8) -> None:
        self.dtype = dtype
        self._sections: dict[str, Section] = {}
        self.size = 0
        for name, shape, low, high, meaning, columns in sections:
            where = slice(self.size, self.size + math.prod(shape))
            names = tuple(c if isinstance(c, str) else c.name.lower() for c in columns or ())
            self._sections[name] = Section(where, shape, low, high, meaning, names)
            self.size = where.stop

    def __getitem__(self, name: str) -> Section:
        return self._sections[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._sections)

    def __len__(self) -> int:
        return len(self._sections)

    def __repr__(self) -> str:
        return f"Layout({ {name: section.shape for name, section in self.items()} })"

    def bounds(self) -> tuple[Array, Array]:
        low, high = np.empty((2, self.size), self.dtype)
        for section in self.values():
            low[section.slice], high[section.slice] = section.low, section.high
        return low, high

    def store_offsets(self, offsets: Record) -> None:
        for name, section in self.items():
            offsets[name] = section.slice.start


# The writers index with np.uintp, which spares each store Numba's test for a negative index.


@inlined
def fill(row: Array, value: int) -> None:
    for at in range(len(row)):
        row[at] = value


@inlined
def put_row(out: Array, at: int, values: tuple[float, ...]) -> None:
    """Writes entries side by side. All are read before any is written, which is much faster."""
    for column in range(len(values)):
        out[np.uintp(at + column)] = values[column]


@inlined
def put_floats(out: Array, at: int, values: tuple[float, ...]) -> int:
    """Writes entries side by side, each cut to [-1, 1], and returns where the next belongs."""
    for column in range(len(values)):
        out[np.uintp(at + column)] = min(max(values[column], -1.0), 1.0)
    return at + len(values)


@inlined
def fractions(numbers: Array, row: int, divisors: Array) -> Vector:
    """One of LANES rows of eight bytes, as floats over their `divisors`."""
    return cast(load(numbers, 8 * row, 8), np.float32) / load(divisors, 0, 8)


@inlined
def put_all(out: Array, at: int, values: Array) -> None:
    copy_range(out, at, values, 0, len(values))


@inlined
def put_number(out: Array, at: int, number: int) -> None:
    """Writes a number as digits of base 128, lowest first, over zeros. Each digit has its sign."""
    if 0 <= number < BASE * BASE:
        put_row(out, at, (number % BASE, number // BASE))
    else:
        put_digits(out, at, number)


@compiled
def put_digits(out: Array, at: int, number: int) -> None:
    sign, rest = (1 if number > 0 else -1), abs(number)
    for digit in range(DIGITS):
        out[at + digit] = sign * (rest % BASE)
        rest //= BASE


@inlined
def get_number(observation: Array, at: int) -> int:
    number = 0
    for digit in range(DIGITS - 1, -1, -1):
        number = number * BASE + int(observation[at + digit])
    return number


def numbers(digits: Array) -> Array:
    """The numbers in a section whose last axis holds digits."""
    return digits.astype(np.int64) @ BASE ** np.arange(digits.shape[-1])

"""Random numbers that are the same on every machine: SplitMix64, with no global state.

A source of chance is any record with an `rng` field: a state, or a bot's `RNG`.
"""

import operator
import os
from typing import Any, TypeAlias

import numpy as np

from cardtable.compiler import Array, Record, inlined, record
from cardtable.core.text import short_repr

Seed: TypeAlias = Any  # a uint64, or in Python an array of them

RNG = record(rng=np.uint64)
MAX_SEED = 2**64 - 1

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


@inlined
def mix(bits: Seed) -> Seed:
    # The ufuncs wrap round silently in Python too, where the operators would warn.
    bits = np.multiply(bits ^ (bits >> np.uint64(30)), _MIX_1)
    bits = np.multiply(bits ^ (bits >> np.uint64(27)), _MIX_2)
    return bits ^ (bits >> np.uint64(31))


@inlined
def fold_in(seed: Seed, key: Any) -> Seed:
    """A seed for each `key`, unrelated to those of other keys and of neighbouring seeds."""
    return mix(np.add(mix(np.add(np.uint64(seed), _GAMMA)), np.multiply(np.uint64(key), _GAMMA)))


@inlined
def reseed(source: Record, seed: Seed) -> None:
    source.rng = seed


@inlined
def next_seed(source: Record) -> Seed:
    source.rng = np.add(source.rng, _GAMMA)
    return mix(source.rng)


@inlined
def skip(source: Record, draws: int) -> None:
    source.rng = np.add(source.rng, np.multiply(np.uint64(draws), _GAMMA))


@inlined
def randint(source: Record, limit: int) -> int:
    """A number from 0 to `limit` - 1."""
    high_bits: Any = np.int64(next_seed(source) >> np.uint64(32))
    return high_bits * limit >> 32


@inlined
def uniform(source: Record) -> float:
    return randint(source, 1 << 30) / (1 << 30)


@inlined
def shuffle(source: Record, cards: Array) -> None:
    for last in range(len(cards) - 1, 0, -1):
        other = randint(source, last + 1)
        cards[last], cards[other] = cards[other], cards[last]


def entropy() -> Seed:
    """From the system, so that no copy or fork of a program repeats it."""
    return np.uint64(int.from_bytes(os.urandom(8)))


def check_seed(seed: Any) -> int:
    """`seed` as an int, or one from the system's entropy for `None`."""
    if seed is None:
        return int(entropy())
    if isinstance(seed, int | np.integer) and not isinstance(seed, bool) and 0 <= seed <= MAX_SEED:
        return operator.index(seed)
    raise ValueError(f"seed must be a whole number from 0 to 2**64 - 1, not {short_repr(seed)}")

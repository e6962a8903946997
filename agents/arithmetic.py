"""Arithmetic that gives the same result on every machine, which a maths library does not."""

from cardtable.compiler import inlined


@inlined
def power(base: float, exponent: int) -> float:
    result = 1.0
    while exponent > 0:
        result *= base if exponent & 1 else 1.0
        base, exponent = base * base, exponent >> 1
    return result


@inlined
def decay(gap: float) -> float:
    """Nearly exp(-gap)."""
    return 1 / power(1 + gap / 64, 64)

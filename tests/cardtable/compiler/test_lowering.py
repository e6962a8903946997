"""The short instructions mean what Numba's own do, which is what Python does."""

import numpy as np
import pytest

from cardtable.compiler import compiled, inlined, kernel, record

pytestmark = pytest.mark.usefixtures("cache", "interface")

TABLE = record(turn=np.int8, grid=(np.int16, (2, 3)))


def test_an_index_may_be_negative_unsigned_or_one_of_several():
    def shuffle(tables, wide, flags, at):
        table = tables[at - 1]
        table.grid[-1, at] = table.grid[at, -2] + wide[np.uint8(at + 2)] + wide[::2][at]
        flags[at - 2] = table.grid[1][at]
        tables[0] = tables[at - 1]
        return table.grid.size, (1.5, 2.5, 3.5)[at - 1], flags[-2]

    plain, fast = (np.zeros(2, TABLE) for _ in range(2))
    plain["grid"] = fast["grid"] = np.arange(12).reshape(2, 2, 3)
    for run, tables in (shuffle, plain), (kernel()(shuffle), fast):
        assert run(tables, np.arange(10, 20), np.zeros(3, np.bool_), 0) == (6, 3.5, True)
        assert tables["grid"].tolist() == [[[6, 7, 8], [29, 10, 11]]] * 2


def test_a_range_may_be_empty_fall_or_be_shared():
    def walk(start, stop, step):
        total = 0
        for at in range(start, stop):
            total = 3 * total + at
        for at in range(start, stop, step):
            total = 3 * total + at
        shared = iter(range(stop))
        for at in shared:
            total = 3 * total + (next(shared) if at + 1 < stop else 0)
        return total

    fast = kernel()(walk)
    for bounds in (0, 0, 1), (-2, 3, 2), (5, -1, -2), (4, 2, 1), (1, 6, -1):
        assert fast(*bounds) == walk(*bounds)
    with pytest.raises(ValueError, match="must not be zero"):
        fast(0, 1, 0)


def test_int_min_and_max_take_any_mix_of_numbers():
    def mix(small, fraction):
        extremes = max(small[0], -3), min(small[0], fraction, 7), max(1.5, fraction * np.nan, 0.5)
        return *extremes, int(fraction), int(small[0] > 0), max((4, 9, 2)), small[0] ** 2

    given = np.array([11], np.uint8), -2.75
    assert kernel()(mix)(*given) == mix(*given) == (11, -2.75, 1.5, -2, 1, 9, 121)


def test_an_error_passes_through_every_caller():
    @compiled
    def check(number):
        if number < 0:
            raise ValueError("it is negative")
        return number if number else None

    @inlined
    def double(number):
        checked = check(number)
        return -1 if checked is None else 2 * checked

    call = kernel()(lambda number: double(number) + 1)
    assert (call(4), call(0)) == (9, 0)
    with pytest.raises(ValueError, match="it is negative"):
        call(-1)


def test_a_function_may_have_one_within_it():
    @compiled
    def cubed(number):
        def times(other):
            return number * other

        return times(times(number))

    assert kernel()(lambda number: cubed(number))(3) == 27

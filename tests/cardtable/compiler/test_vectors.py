"""Compiled vectors mean what `vectors.py` says in NumPy, with AVX2 and without."""

import numba
import numpy as np
import pytest

from cardtable.compiler import kernel, record, vector_code
from cardtable.compiler.vectors import (
    LANES,
    bits_of,
    cast,
    count_bits,
    interleave,
    load,
    look_up,
    lowest_bit,
    max_of,
    put_vector,
    store,
    sum_of,
    vector,
    where,
)
from cardtable.core.bits import nth_bit
from cardtable.core.masks import nth_action

pytestmark = pytest.mark.usefixtures("cache")

TABLES = record(field=(np.int8, 54), wide=(np.uint16, 54))


@pytest.mark.parametrize(
    "features", [vector_code.processor_features, set], ids=["native", "portable"]
)
def test_every_index_is_looked_up_or_gives_zero(features, monkeypatch):
    def find(tables, indices, out):
        for at in range(0, len(indices), LANES):
            some, wide = vector(indices, at, LANES), vector(tables[0].wide, 0, 54)
            put_vector(out[0], at, LANES, look_up(tables[0].field, some))
            put_vector(out[1], at, LANES, look_up(wide >> 7, some))
            put_vector(out[2], at, LANES, look_up(vector(tables[0].field, 3, 5), some))

    monkeypatch.setattr(vector_code, "processor_features", features)
    tables, indices = np.zeros(1, TABLES), np.arange(-128, 128, dtype=np.int8)
    tables["field"], tables["wide"] = np.arange(-60, 48, 2) + 1, np.arange(1, 55) * 300
    expected = np.zeros((3, 256), np.int8)
    expected[0, 128:182], expected[1, 128:182] = tables["field"], tables["wide"] >> 7
    expected[2, 128:133] = tables["field"][0, 3:8]
    for run in find, numba.njit(find):  # not a kernel, which both ways would cache as one
        run(tables, indices, out := np.ones_like(expected))
        assert (out == expected).all()


def test_nothing_is_read_or_written_past_an_end():
    def copy(values, start, out, at, count):
        put_vector(out, at, count, vector(values, start, 8))

    compiled = kernel()(copy)
    for start, at, count in np.ndindex(13, 13, 11):
        values, expected = np.arange(1, 21, dtype=np.int16), np.full(20, -1, np.int16)
        for step in range(min(count - 1, 8, 10 - at)):
            expected[at + step] = values[start + step] * (start + step < 10)
        for run in copy, compiled:
            out = np.full(20, -1, np.int16)
            run(values[:10], start, out[:10], at, count - 1)
            assert (out == expected).all()


def test_a_vector_that_fits_is_loaded_and_stored(interface):
    def copy(values, out):
        store(out, 1, load(values, 2, 8))
        return sum_of(load(values, 0, 8)), max_of(load(values, 0, 4))

    for run in copy, kernel()(copy):
        assert run(np.arange(-5, 5, dtype=np.int8), out := np.ones(10, np.float32)) == (-12, -2)
        assert out.tolist() == [1, *range(-3, 5), 1]


def test_one_that_does_not_is_found_by_the_checks_of_bounds(monkeypatch):
    def copy(values, start, out, at):
        store(out, at, load(values, start, 8))

    monkeypatch.setattr(vector_code, "CHECKS_BOUNDS", True)
    for run in copy, numba.njit(copy):
        for start, at in (3, 0), (0, 3):
            with pytest.raises(IndexError):
                run(np.zeros(10, np.int8), start, np.zeros(10, np.int8), at)


def test_arithmetic_agrees_with_numpy(interface):
    def work(signed, unsigned, out, floats):
        left, right = vector(signed, 0, LANES), vector(unsigned, 0, LANES)
        odd = right & 1 != 0
        chosen = where(odd | (left < -3), left >> 1, 7 - left * 2)
        columns = chosen, right >> 1, right > 200, (~odd & (left >= 0)) + (left << 1)
        put_vector(out, 0, len(out), interleave(columns))
        put_vector(floats, 0, LANES, cast(left, np.float32) / 12)
        bits = bits_of(odd)
        return sum_of(right), max_of(left), left[5], bits, count_bits(bits), lowest_bit(bits)

    rng, compiled = np.random.default_rng(0), kernel()(work)
    for _ in range(20):
        given = rng.integers(-50, 50, LANES, np.int8), rng.integers(0, 256, LANES, np.uint8)
        plain, fast = ((np.zeros(128, np.int8), np.zeros(LANES, np.float32)) for _ in range(2))
        assert work(*given, *plain) == compiled(*given, *fast)
        assert all(map(np.array_equal, plain, fast))


@pytest.mark.parametrize(
    "faulty",
    [
        lambda values: sum_of(vector(values, 0, len(values))),
        lambda values: sum_of(vector(values[::2], 0, 8)),
        lambda values: sum_of(vector(values, 0, 8) + vector(values, 0, 16)),
    ],
)
def test_what_has_no_instruction_is_refused(faulty):
    with pytest.raises(numba.TypingError):
        kernel()(faulty)(np.zeros(32, np.int8))


def test_the_nth_of_a_set():
    assert [nth_bit(1 << 31 | 0b10110, skip) for skip in range(4)] == [1, 2, 4, 31]
    rng = np.random.default_rng(0)
    for size in 1, 23, 32, 33, 64, 103, 256:
        mask = rng.integers(0, 2, size, np.int8)
        found = [nth_action(mask, skip) for skip in range(int(mask.sum()) + 1)]
        assert found == [*np.flatnonzero(mask), 0]

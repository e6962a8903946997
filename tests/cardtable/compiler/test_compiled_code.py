"""Compiled code means the same by Numba's internals and by its public interface."""

import enum
import sys
import threading

import numba
import numpy as np
import pytest

from cardtable.compiler import (
    accessor,
    compiled,
    copy_range,
    inlined,
    intrinsics,
    kernel,
    record,
    scratch,
    when_compiling,
)
from cardtable.compiler.settings import TESTED_RELEASES, uses_internals

pytestmark = pytest.mark.usefixtures("cache")

HAND = record(count=np.uint8, cards=(np.uint8, 4))


class Suit(enum.IntEnum):
    HEARTS = 3


def test_arguments_are_widened_and_may_be_named(interface):
    @compiled
    def less(one, other):
        return one - other

    @inlined
    def pick(numbers, at):
        return numbers[at]

    @kernel()
    def differences(small, seed):
        signed = less(small[0], small[1]), less(other=Suit.HEARTS, one=small[0])
        return *signed, less(seed, seed // seed), pick((small[0], True, 0.5), small[0] + 1)

    results = differences(np.array([1, 2], np.uint8), np.uint64(2**64 - 1))
    assert results == (-1, -2, 2**64 - 2, 0.5)


def test_an_enum_indexes_an_array_in_any_release():
    @kernel()
    def count(table):
        table[Suit.HEARTS][Suit.HEARTS] += 1
        table[1, Suit.HEARTS] = table[Suit.HEARTS, Suit.HEARTS] + 1

    table = np.zeros((4, 4), np.int8)
    count(table)
    assert table[:, 3].tolist() == [0, 2, 0, 1]


def test_scratch_starts_from_zeros_and_an_accessor_is_a_view(interface):
    @accessor
    def held(hand):
        return hand.cards[: hand.count]

    @kernel()
    def total():
        result = 0
        for _ in range(2):
            hand = scratch(1, HAND)[0]
            hand.count += 2
            held(hand)[-1] += 5
            result += int(hand.cards[1])
        return result

    assert total() == 10


@pytest.mark.parametrize("copy", [copy_range, intrinsics._copy_checked])
def test_a_range_may_overlap_its_destination(copy):
    @kernel()
    def shift(values):
        copy(values, 1, values, 0, 3)

    values = np.arange(4)
    shift(values)
    assert values.tolist() == [0, 0, 1, 2]


def test_a_checked_range_must_lie_within_both_arrays():
    @kernel()
    def copy(out, to, values, start, count):
        intrinsics._copy_checked(out, to, values, start, count)

    for to, start, count in [(2, 0, 3), (0, 1, 3), (-1, 0, 1), (0, -1, 1), (0, 0, -1), (5, 0, 0)]:
        out = np.zeros(4)
        with pytest.raises(IndexError):
            copy(out, to, np.ones(3), start, count)
        assert not out.any()


@pytest.mark.parametrize(
    "out", [np.zeros(4, np.int8), np.zeros(8)[::2], np.zeros((2, 2)), np.frombuffer(bytes(32))]
)
def test_a_range_is_not_copied_into_an_unfit_array(out):
    @kernel()
    def copy(out, values):
        copy_range(out, 0, values, 0, 1)

    with pytest.raises(numba.TypingError, match="contiguous vectors of one width"):
        copy(out, np.ones(4))


def test_the_length_of_scratch_is_a_constant():
    with pytest.raises(numba.TypingError, match="must be a constant"):
        kernel()(lambda length: len(scratch(length, np.int8)))(3)


def test_a_listener_hears_a_compile_once_in_its_thread(interface):
    heard = []
    when_compiling(
        lambda: heard.append(("begin", threading.current_thread().name)),
        lambda: heard.append(("end", threading.current_thread().name)),
    )
    double = compiled(lambda number: 2 * number)
    twice = kernel()(lambda number: double(number))
    thread = threading.Thread(target=lambda: (twice(1), twice(2)), name="player")
    thread.start()
    thread.join()
    assert heard == [("begin", "player"), ("end", "player")]


@pytest.mark.parametrize("user", ["terminal", "notebook"])
def test_a_user_who_waits_is_told_what_is_compiled(user, interface, cache, monkeypatch, capsys):
    def double(number):
        return 2 * number

    kernel()(lambda number: number)(1)
    assert capsys.readouterr().err == ""
    if user == "terminal":
        monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    else:
        monkeypatch.setitem(sys.modules, "ipykernel", enum)
    kernel(enum)(double)(1)
    assert capsys.readouterr().err.endswith("cardtable:   double (enum)\n")


def test_only_a_tested_release_gets_the_internals_unless_the_user_chooses():
    tested, untested = max(TESTED_RELEASES), (1, 99)
    assert [uses_internals(tested, choice) for choice in ("", "0", "1")] == [True, False, True]
    assert [uses_internals(untested, choice) for choice in ("", "0", "1")] == [False, False, True]
    with pytest.raises(ValueError, match="CARDTABLE_NUMBA_INTERNALS must be 0 or 1, not 'no'"):
        uses_internals(tested, "no")

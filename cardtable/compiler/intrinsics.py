"""Three things that compiled code needs and Numba lacks, each with its meaning in plain Python.

`scratch(LENGTH, dtype)` is `np.zeros`. The length is a constant, and the array lives on the stack,
so the function that makes it must not return it.

`copy_range(out, to, values, start, count)` copies a range that may overlap its destination. Numba's
slice assignment would allocate for that, and its loops go a byte at a time.

`prefetch(records, row)` asks the processor to load a record that will be needed soon. It reads
nothing, so the row need not exist.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import TypingError, types
from numba.core import cgutils  # what Numba documents for the bodies of intrinsics
from numba.extending import intrinsic

from cardtable.compiler.decorators import inlined
from cardtable.compiler.records import Array
from cardtable.compiler.settings import CHECKS_BOUNDS, INTERPRETED, USES_INTERNALS


@intrinsic(prefer_literal=True)
def _zeros_on_stack(_: Any, length: Any, dtype: Any) -> Any:
    if not isinstance(length, types.IntegerLiteral) or length.literal_value < 0:
        raise TypingError("the length of `scratch` must be a constant, and not negative")
    array_type = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        item = context.get_data_type(array_type.dtype)
        count = context.get_constant(types.intp, length.literal_value)
        stride = context.get_constant(types.intp, context.get_abi_sizeof(item))
        # `alloca_once` would store a zero entry first, which LLVM takes apart byte by byte.
        with builder.goto_entry_block():
            data = builder.alloca(item, length.literal_value)
        data.align = 32
        cgutils.memset(builder, data, builder.mul(count, stride), 0)
        array = context.make_array(array_type)(context, builder)
        shape = {"shape": [count], "strides": [stride], "itemsize": stride}
        context.populate_array(array, data=data, meminfo=None, **shape)
        return array._getvalue()

    return array_type(length, dtype), generate


@intrinsic
def _memmove(_: Any, out: Any, to: Any, values: Any, start: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        destination, source = (
            builder.gep(context.make_array(kind)(context, builder, array).data, [at])
            for kind, (array, at) in ((out, arguments[:2]), (values, arguments[2:4]))
        )
        size = context.get_constant(types.intp, values.dtype.bitwidth // 8)
        cgutils.raw_memmove(builder, destination, source, arguments[4], size)
        return context.get_dummy_value()

    are_vectors = all(kind.ndim == 1 and kind.is_c_contig for kind in (out, values))
    if not (are_vectors and out.mutable and out.dtype.bitwidth == values.dtype.bitwidth):
        raise TypingError(
            "`copy_range` takes contiguous vectors of one width, and writes the first"
        )
    return types.none(out, types.intp, values, types.intp, types.intp), generate


def _copy_slice(out: Array, to: int, values: Array, start: int, count: int) -> None:
    out[to : to + count] = values[start : start + count].copy()


_copy_unchecked: Any = _copy_slice if INTERPRETED else _memmove


@inlined
def _copy_checked(out: Array, to: int, values: Array, start: int, count: int) -> None:
    if not (count >= 0 and 0 <= to <= len(out) - count and 0 <= start <= len(values) - count):
        raise IndexError("range is out of bounds")
    _copy_unchecked(out, to, values, start, count)


@intrinsic
def _prefetch(_: Any, records: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_array(records)(context, builder, arguments[0]).data
        first = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # to read, soon, data
        kind = ir.FunctionType(ir.VoidType(), [first.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(0, records.dtype.size, 64):
            builder.call(hint, [builder.gep(first, [cgutils.intp_t(line)]), *hints])
        return context.get_dummy_value()

    return types.none(records, types.intp), generate


@inlined
def _do_not_prefetch(records: Array, row: int) -> None:
    """LLVM's name for the instruction has changed before, and it is only a hint."""


scratch: Any = np.zeros if INTERPRETED else _zeros_on_stack
copy_range: Any = _copy_checked if INTERPRETED or CHECKS_BOUNDS else _memmove
prefetch: Any = _prefetch if USES_INTERNALS and not INTERPRETED else _do_not_prefetch

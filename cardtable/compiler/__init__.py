"""How code is compiled, and the few types that compiled code is written in.

Compiled code never allocates, so it runs without Numba's reference counting and without the GIL.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, typeof_impl
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

from cardtable.compiler import cache, linking

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one element of an array whose dtype comes from `record`
Function = TypeVar("Function", bound=Callable[..., Any])

INTERPRETED = bool(numba.config.DISABLE_JIT)  # type: ignore[attr-defined]
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _register(function: Function, **options: Any) -> Function:
    cache.watch(function.__module__)
    linking.register(function, **_OPTIONS | options)
    return function


def compiled(function: Function) -> Function:
    """Lets compiled code call `function`. To Python it stays an ordinary function."""
    return _register(function)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a small function that is cheaper to repeat than to call."""
    return _register(function, forceinline=True)


def accessor(function: Function) -> Function:
    """Like `inlined`, for a function that returns a slice of a record's field.

    Numba lets it do that only with reference counting, which for such a slice does nothing.
    """
    return _register(function, forceinline=True, _nrt=True)


def kernel(*modules: ModuleType) -> Callable[[Function], Function]:
    """Compiles a function that Python calls, and keeps the result on disk.

    A kernel that serves any game or bot is a closure over their `modules`, and is compiled and
    cached once for each choice of them.
    """

    def decorate(function: Function) -> Function:
        if INTERPRETED:
            return function
        names = [module.__name__ for module in modules]
        function.__qualname__ = ".".join([*names, function.__name__])
        dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
        cache.attach(dispatcher, [function.__module__, *names])
        return dispatcher

    return decorate


class Modules(tuple[Any, ...]):
    """Modules that a kernel closes over, and passes on as arguments."""


@typeof_impl.register(Modules)
def _type_of_modules(modules: Modules, _: Any) -> Any:
    return types.Tuple([types.Module(module) for module in modules])


def record(**fields: Any) -> np.dtype[Any]:
    """The dtype of a record. A field is a type, or a (type, shape) pair."""

    def describe(name: str, field: Any) -> tuple[Any, ...]:
        kind, shape = field if isinstance(field, tuple) else (field, ())
        # Numba does all arithmetic in 64 bits. NumPy does so only if the operands are that wide.
        if INTERPRETED and np.issubdtype(kind, np.integer) and np.dtype(kind).itemsize < 8:
            kind = np.int64
        if np.dtype(kind).names:  # NumPy forgets the alignment of a nested np.record
            kind = np.dtype([(inner, kind[inner]) for inner in kind.names], align=True)
        return name, kind, shape

    layout = np.dtype([describe(*field) for field in fields.items()], align=True)
    return np.dtype((np.record, layout), align=True)


@intrinsic(prefer_literal=True)
def _zeros_on_stack(_: Any, length: Any, dtype: Any) -> Any:
    array_type = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        item = context.get_data_type(array_type.dtype)
        count = context.get_constant(types.intp, length.literal_value)
        stride = context.get_constant(types.intp, context.get_abi_sizeof(item))
        data = cgutils.alloca_once(builder, item, size=length.literal_value)
        data.align = 32
        cgutils.memset(builder, data, builder.mul(count, stride), 0)
        array = context.make_array(array_type)(context, builder)
        populate_array(array, data, [count], [stride], stride, meminfo=None)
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

    if out.dtype.bitwidth == values.dtype.bitwidth and out.is_c_contig and values.is_c_contig:
        return types.none(out, types.intp, values, types.intp, types.intp), generate


def _copy_slice(out: Array, to: int, values: Array, start: int, count: int) -> None:
    out[to : to + count] = values[start : start + count].copy()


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


# copy_range(out, to, values, start, count) copies a range that may overlap its destination. Numba's
# slice assignment would allocate for that, and its loops go a byte at a time.
copy_range: Any = _copy_slice if INTERPRETED else _memmove

# prefetch(records, row) asks the processor to load a record that will be needed soon, if it exists.
prefetch: Any = (lambda records, row: None) if INTERPRETED else _prefetch

# scratch(LENGTH, dtype) is np.zeros for compiled code. The length is a constant, and the array
# lives on the stack, so the function that makes it must not return it.
scratch: Any = np.zeros if INTERPRETED else _zeros_on_stack

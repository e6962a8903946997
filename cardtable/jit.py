"""How code is compiled, and the few types that compiled code is written in.

Compiled code never allocates, so it runs without Numba's reference counting and without the GIL.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic, typeof_impl
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

from cardtable import cache, linking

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
def _memmove(_: Any, values: Any, to: Any, start: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        array, to, start, count = arguments
        data = context.make_array(values)(context, builder, array).data
        size = context.get_constant(types.intp, values.dtype.bitwidth // 8)
        destination, source = builder.gep(data, [to]), builder.gep(data, [start])
        cgutils.raw_memmove(builder, destination, source, count, size)
        return context.get_dummy_value()

    return types.none(values, types.intp, types.intp, types.intp), generate


def _copy_slice(values: Array, to: int, start: int, count: int) -> None:
    values[to : to + count] = values[start : start + count].copy()


# copy_within(values, to, start, count) copies a range that may overlap its destination. Numba's
# slice assignment would allocate for that, and its loops go a byte at a time.
copy_within: Any = _copy_slice if INTERPRETED else _memmove

# scratch(LENGTH, dtype) is np.zeros for compiled code. The length is a constant, and the array
# lives on the stack, so the function that makes it must not return it.
scratch: Any = np.zeros if INTERPRETED else _zeros_on_stack

"""What a call between compiled functions means, by whichever interface Numba is reached."""

import inspect
import uuid
from types import FunctionType
from typing import Any

from numba import types
from numba.extending import lower_cast

_INTEGERS = (types.Integer, types.IntEnumMember)
_NUMBERS = (*_INTEGERS, types.Boolean, types.Float)


def parameter_types(function: Any, args: Any, keywords: Any) -> tuple[Any, ...]:
    """The types that `function` is compiled for, when it is called with arguments of these."""
    return tuple(map(_widened, inspect.signature(function).bind(*args, **keywords).args))


def _widened(kind: Any) -> Any:
    """The fewer the types, the fewer times a function is compiled.

    An integer, but for a seed, becomes an int64, a record's field a plain array, and a tuple of
    numbers gets one type.
    """
    kind = types.unliteral(kind)
    if isinstance(kind, types.NestedArray):
        return types.Array(kind.dtype, kind.ndim, "C")
    items: Any = kind if isinstance(kind, types.BaseTuple) else ()
    if items and all(isinstance(item, _NUMBERS) for item in items):
        has_fractions = any(isinstance(item, types.Float) for item in items)
        return types.UniTuple(types.float64 if has_fractions else types.int64, len(kind))
    return types.int64 if isinstance(kind, _INTEGERS) and kind != types.uint64 else kind


@lower_cast(types.NestedArray, types.Array)
def _field_as_array(context: Any, builder: Any, field: Any, array: Any, value: Any) -> Any:
    return value


def copy_of(function: Any) -> FunctionType:
    """The same code over the same variables, which is ours to rename."""
    variables = function.__globals__, function.__name__, function.__defaults__, function.__closure__
    return FunctionType(function.__code__, *variables)


def rename_uniquely(function: FunctionType) -> FunctionType:
    """Gives the next machine code made of `function` a symbol that no other code has.

    Numba tells symbols apart by counters, which start again in every process. A process that
    loaded the cached work of two others could then call one's function in place of the other's.
    """
    function.__qualname__ = f"{function.__name__}_{uuid.uuid4().hex[:12]}"
    return function

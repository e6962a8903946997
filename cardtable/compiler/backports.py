"""What our compiled code takes for granted, and older releases of Numba lack."""

import operator
from typing import Any

from numba import types
from numba.extending import type_callable

from cardtable.compiler.settings import RELEASE


def install() -> None:
    if RELEASE < (0, 68):
        _index_arrays_by_enums()


def _index_arrays_by_enums() -> None:
    """The signature for integers is all it takes: Numba then casts each enum to its value."""

    @type_callable(operator.getitem)
    def type_read(context: Any) -> Any:
        return lambda array, index: _resolve(context, operator.getitem, array, index)

    @type_callable(operator.setitem)
    def type_write(context: Any) -> Any:
        return lambda array, index, value: _resolve(context, operator.setitem, array, index, value)


def _resolve(context: Any, operation: Any, array: Any, index: Any, *value: Any) -> Any:
    if isinstance(array, types.Array) and (plain := _without_enums(index)) != index:
        return context.resolve_function_type(operation, (array, plain, *value), {})
    return None


def _without_enums(index: Any) -> Any:
    if isinstance(index, types.Tuple | types.UniTuple):
        return types.Tuple([_without_enums(part) for part in index])
    return index.dtype if isinstance(index, types.IntEnumMember) else index

"""Records declared as classes, so that mypy checks the fields that compiled code names.

A field is one of the types below, `Annotated[Array, dtype, *shape]`, or another such class. The
classes are never instantiated: a value is an element of an array of their `dtype_of`.
"""

from typing import Annotated, Any, TypeAlias, get_args, get_type_hints

import numpy as np

from cardtable.compiler import record

Bool: TypeAlias = Annotated[bool, np.bool_]
Int8: TypeAlias = Annotated[int, np.int8]
Int16: TypeAlias = Annotated[int, np.int16]
Int32: TypeAlias = Annotated[int, np.int32]
UInt8: TypeAlias = Annotated[int, np.uint8]
UInt16: TypeAlias = Annotated[int, np.uint16]
UInt64: TypeAlias = Annotated[Any, np.uint64]  # a seed, which does not mix with other integers


def dtype_of(declared: type, **more: Any) -> np.dtype[Any]:
    """The fields of its base classes, then its own, then `more`, as `record` takes them."""
    hints = get_type_hints(declared, include_extras=True)
    return record(**{name: _field(hint) for name, hint in hints.items()}, **more)


def _field(hint: Any) -> Any:
    if not get_args(hint):
        return dtype_of(hint)
    _, kind, *shape = get_args(hint)
    return kind, tuple(shape)

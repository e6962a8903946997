"""What views are made with. A bot in Python asks for one at each move, so these are quick."""

import collections
import operator
import struct
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, get_args, get_type_hints

import numpy as np

from cardtable.compiler import INTERPRETED, Record
from cardtable.core.fields import dtype_of
from cardtable.core.players import MAX_PLAYERS

T = TypeVar("T")
P = ParamSpec("P")

_CODES = {"b1": "?", "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "i8": "q", "u8": "Q"}


def reader(declared: type) -> Callable[[Record], Any]:
    """Reads a record into a named tuple.

    A row of wide numbers by seat becomes a tuple, and any other row its `bytes`: -1 is then 255.
    """
    dtype, hints = dtype_of(declared), get_type_hints(declared, include_extras=True)
    fields: Any = collections.namedtuple(declared.__name__, hints)  # type: ignore[misc]
    rows = {name: np.dtype(get_args(hint)[1]) for name, hint in hints.items() if dtype[name].shape}
    as_bytes = [
        name for name in rows if rows[name].itemsize == 1 or dtype[name].shape[0] > MAX_PLAYERS
    ]
    layout, parts, end, taken = "=", list[Any](), 0, 0
    for name in hints:
        field, offset = dtype.fields[name][:2]  # type: ignore[index]
        count, code = field.itemsize // field.base.itemsize, _CODES[field.base.str[1:]]
        if name in as_bytes:
            count, code = 1, f"{field.itemsize}s"
        layout += "x" * (offset - end) + code * count
        parts.append(slice(taken, taken + count) if count > 1 else taken)
        end, taken = offset + field.itemsize, taken + count
    unpack, regroup = struct.Struct(layout).unpack_from, operator.itemgetter(*parts)

    def read(record: Record) -> Any:
        return tuple.__new__(fields, regroup(unpack(record.tobytes())))

    def read_widened(record: Record) -> Any:
        return read(record)._replace(**{n: record[n].astype(rows[n]).tobytes() for n in as_bytes})

    return read_widened if INTERPRETED else read


def maker(frozen: Callable[P, T]) -> Callable[P, T]:
    """Makes a frozen dataclass from all its fields by name, without a call for each."""

    def make(*_: Any, **fields: Any) -> Any:
        made: Any = object.__new__(frozen)  # type: ignore[arg-type]
        object.__setattr__(made, "__dict__", fields)
        return made

    return make

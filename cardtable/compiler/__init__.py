"""All that knows Numba: how code is compiled and cached, and the types that it is written in."""

from cardtable.compiler.decorators import Function, Modules, accessor, compiled, inlined, kernel
from cardtable.compiler.events import when_compiling
from cardtable.compiler.intrinsics import copy_range, prefetch, scratch
from cardtable.compiler.records import Array, Record, record
from cardtable.compiler.settings import INTERPRETED

__all__ = [
    "INTERPRETED",
    "Array",
    "Function",
    "Modules",
    "Record",
    "accessor",
    "compiled",
    "copy_range",
    "inlined",
    "kernel",
    "prefetch",
    "record",
    "scratch",
    "when_compiling",
]

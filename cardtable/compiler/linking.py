"""Functions that only compiled code calls: Numba's `register_jitable`, at half the compile time.

Numba would optimise each such function and make machine code of it, once for every mix of
integer types that it is called with, and then throw that away when it optimises the caller. Here
each is translated once, and only the kernel that links them is optimised.
"""

import functools
import inspect
from typing import Any

from numba.core import codegen, compiler, types
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global

_INTEGERS = (types.Integer, types.IntEnumMember)
_NUMBERS = (*_INTEGERS, types.Boolean, types.Float)


def register(function: Any, **options: Any) -> None:
    """Lets compiled code call `function`. `options` are those of `numba.njit`."""

    @functools.cache
    def translated(arguments: tuple[Any, ...]) -> Any:
        flags: Any = compiler.Flags()
        unwrapped = {"nopython": True, "no_cpython_wrapper": True, **options}
        cpu_target.options.parse_as_flags(flags, unwrapped)
        flags.no_compile = True
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _UnoptimisedLibrary(target.codegen(), function.__name__)  # type: ignore[no-untyped-call]
        result = compiler.compile_extra(
            typing, target, function, arguments, None, flags, {}, library
        )
        target.insert_user_function(result.fndesc, result.fndesc, [library])
        return result

    class Call(AbstractTemplate):
        key = function
        metadata: dict[str, str] = {}  # noqa: RUF012

        def generic(self, args: Any, keywords: Any) -> Any:
            parameters = inspect.signature(function)
            arguments = parameters.bind(*args, **keywords).args
            return translated(tuple(map(_widened, arguments))).signature.replace(pysig=parameters)

        def get_impl_key(self, signature: Any) -> Any:
            return translated(signature.args).fndesc

    infer_global(function, types.Function(Call))


def _widened(kind: Any) -> Any:
    """Every integer argument but a seed becomes an int64, and a tuple of numbers gets one type."""
    kind = types.unliteral(kind)
    items: Any = kind if isinstance(kind, types.BaseTuple) else ()
    if items and all(isinstance(item, _NUMBERS) for item in items):
        has_fractions = any(isinstance(item, types.Float) for item in items)
        return types.UniTuple(types.float64 if has_fractions else types.int64, len(kind))
    return types.int64 if isinstance(kind, _INTEGERS) and kind != types.uint64 else kind


class _UnoptimisedLibrary(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

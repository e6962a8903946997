"""The decorators that mark a function as compiled.

Compiled code never allocates, so it runs without Numba's reference counting and without the GIL.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

from numba import types
from numba.extending import typeof_impl

from cardtable.compiler import backports, fingerprint, vector_code
from cardtable.compiler.settings import INTERPRETED, USES_INTERNALS

if USES_INTERNALS:
    from cardtable.compiler.internal import make_kernel, register
else:
    from cardtable.compiler.public import make_kernel, register

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}

backports.install()
vector_code.install()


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


def _register(function: Function, **options: Any) -> Function:
    fingerprint.declare(function, options)
    register(function, **OPTIONS | options)
    return function


def kernel(*modules: ModuleType) -> Callable[[Function], Function]:
    """Compiles a function that Python calls, and keeps the result on disk.

    A kernel that serves any game or bot is a closure over their `modules`, and is compiled and
    cached once for each choice of them.
    """

    def decorate(function: Function) -> Function:
        if INTERPRETED:
            return function
        fingerprint.declare(function, modules)
        return make_kernel(function, nogil=True, **OPTIONS)

    return decorate


class Modules(tuple[Any, ...]):
    """Modules that a kernel closes over, and passes on as arguments."""


@typeof_impl.register(Modules)
def _type_of_modules(modules: Modules, _: Any) -> Any:
    return types.Tuple([types.Module(module) for module in modules])

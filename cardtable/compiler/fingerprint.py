"""A digest of all that a kernel's machine code depends on.

Numba compiles bytecode, and freezes the values that it names. So we follow those names, from the
kernel to every function and constant that it can reach, and never ask where they were read from.
An edit to a rule changes the digest; one to a comment or to plain Python beside it does not, and
neither does the folder of the checkout.

Modules are passed as arguments, so it is not known which of them an attribute is taken from. Every
name is therefore looked up in every module that is reached. That can find too much, but not too
little.
"""

import contextlib
import enum
import functools
import hashlib
import sys
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm
import numba
import numpy as np

from cardtable.compiler.settings import USES_INTERNALS, config

# What these contain is told by `_toolchain`, and is not looked into.
_TOOLCHAIN = ("builtins.", "numpy.", "numba.", "llvmlite.", f"{__package__}.")
_SETTINGS = (
    *("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "DEBUG_JIT", "DEBUG_NRT", "FULL_TRACEBACKS"),
    *("OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "CPU_NAME", "CPU_FEATURES", "ENABLE_AVX"),
    "USING_SVML",
)
_PLAIN = (type(None), bool, int, float, complex, str, bytes, slice, range, numba.types.Type)
_PARTS_OF_CODE = (
    *("co_code", "co_exceptiontable", "co_flags", "co_argcount", "co_kwonlyargcount"),
    *("co_names", "co_varnames", "co_freevars", "co_cellvars", "co_consts"),
)
# Read now: by the time a kernel is compiled, a file may no longer be what was imported.
_OWN_SOURCES = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]

_first_seen: dict[tuple[Any, str], str] = {}  # by the function or module that names the value


class Fingerprint(NamedTuple):
    digest: str
    # Whether all that was reached has stayed as this process first saw it. A function is
    # translated once, so after a monkeypatch new machine code can be a mix of old and new.
    is_settled: bool


def declare(function: Any, decoration: Any) -> None:
    """Notes that one of our decorators has marked `function`, and with what."""
    function.__compiled__ = decoration


def fingerprint(function: Any, signature: tuple[Any, ...] = ()) -> Fingerprint:
    """Of `function`, compiled here and now for arguments of these Numba types."""
    walk = _Walk()
    root = walk.describe((function, [_parts_of_type(kind) for kind in signature]))
    walk.finish()
    return Fingerprint(_digest(_toolchain(), root, walk.lines, walk.links), walk.is_settled)


def _toolchain() -> list[Any]:
    versions = [sys.version, numba.__version__, llvmlite.__version__, np.__version__]
    settings = [str(getattr(config, name, None)) for name in _SETTINGS]
    return [_machine(), _digest(*_OWN_SOURCES), USES_INTERNALS, versions, settings]


def _machine() -> list[str]:
    machine = [llvm.get_process_triple(), llvm.get_host_cpu_name()]
    with contextlib.suppress(RuntimeError):  # LLVM cannot list them everywhere
        machine.append(llvm.get_host_cpu_features().flatten())
    return machine


def _parts_of_type(kind: Any) -> list[Any]:
    """A type's name leaves out the fields of a named tuple and the values of an enum."""
    items: Any = kind if isinstance(kind, numba.types.BaseTuple) else ()
    return [kind, getattr(kind, "instance_class", None), *map(_parts_of_type, items)]


class _Walk:
    """Describes values in words that are the same in every process."""

    def __init__(self) -> None:
        self.lines: list[str] = []  # one for each value that a function or module names
        self.links: list[int] = []  # which function each mention meant, since names can repeat
        self.is_settled = True
        self._names: set[str] = set()
        self._functions: dict[FunctionType, int] = {}
        self._unread: list[FunctionType] = []
        self._modules: dict[ModuleType, set[str]] = {}  # with the names looked up so far

    def finish(self) -> None:
        """Reads the functions and modules that have been mentioned, and all that they mention."""
        while self._unread or any(done != self._names for done in self._modules.values()):
            while self._unread:
                self._read_function(self._unread.pop())
            for module in list(self._modules):
                self._read_module(module)

    def describe(self, value: Any) -> str:
        if isinstance(value, enum.Enum):
            return f"{_name(type(value))}({self.describe(value.value)})"
        if isinstance(value, np.ndarray | np.generic):
            layout = f"{self.describe(value.dtype)} {value.shape} {value.strides}"
            return f"{type(value).__name__}({layout} {_digest(value.tobytes())})"
        if isinstance(value, _PLAIN):
            return repr(value)
        if isinstance(value, np.dtype):
            fields = dict(value.fields or {})
            return f"{value.str}{self.describe((value.subdtype, fields, value.isalignedstruct))}"
        if isinstance(value, tuple | list):
            return f"{getattr(value, '_fields', '')}({', '.join(map(self.describe, value))})"
        if isinstance(value, set | frozenset):
            return f"set({sorted(map(self.describe, value))})"
        if isinstance(value, dict):
            return f"dict{self.describe(list(value.items()))}"
        if isinstance(value, CodeType):
            self._names.update(value.co_names)
            return _digest(self.describe([getattr(value, part) for part in _PARTS_OF_CODE]))
        if isinstance(value, ModuleType):
            if not _is_toolchain(value.__name__):
                self._modules.setdefault(value, set())
            return f"module {value.__name__}"
        return self._describe_definition(value)

    def _describe_definition(self, value: Any) -> str:
        """A function or a class. Numba can use nothing of other objects, so their class will do."""
        name = _name(value)
        if _is_toolchain(name):
            return name
        if isinstance(value, FunctionType):
            if value not in self._functions:
                self._functions[value] = len(self._functions)
                self._unread.append(value)
            self.links.append(self._functions[value])
            return f"{name} {_digest(value.__code__.co_code)}"
        if isinstance(value, enum.EnumMeta):
            return name + self.describe(dict(value.__members__))
        if isinstance(value, type):
            parts = [getattr(value, part, None) for part in ("_fields", "_field_defaults")]
            return name + self.describe(parts if parts[0] else _source_of(value))
        # What Numba's own decorators make: `njit`, `intrinsic`, `vectorize`
        parts = [_attribute(value, part) for part in ("__wrapped__", "targetoptions", "locals")]
        return name + self.describe(parts)

    def _read_function(self, function: FunctionType) -> None:
        code = function.__code__
        # One that is not ours may stand for a `numba.extending.overload` elsewhere in its file.
        is_ours = hasattr(function, "__compiled__")
        marks = vars(function)["__compiled__"] if is_ours else _source_of(function)
        self._note(function, "", (code, function.__defaults__, marks))
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            self._note(function, f"<{name}>", cell.cell_contents)
        for name in _names_in(code):
            if name in function.__globals__:
                self._note(function, name, function.__globals__[name])

    def _read_module(self, module: ModuleType) -> None:
        names = self._names - self._modules[module]
        self._modules[module] |= names
        if type(module) is ModuleType and "__getattr__" not in vars(module):
            names &= vars(module).keys()
        for name in sorted(names):
            value = _attribute(module, name)
            if isinstance(value, ModuleType) and value.__name__ == f"{module.__name__}.{name}":
                self.describe(value)  # that a submodule has been imported is in itself no change
            elif value is not None:
                self._note(module, name, value)

    def _note(self, owner: Any, name: str, value: Any) -> None:
        description = self.describe(value)
        self.lines.append(f"{owner.__name__}.{name} = {description}")
        if _first_seen.setdefault((owner, name), description) != description:
            _first_seen[owner, name] = ""  # to change it back undoes no translation
            self.is_settled = False


def _names_in(code: CodeType) -> list[str]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]


def _name(value: Any) -> str:
    module = _attribute(value, "__module__") or type(value).__module__
    return f"{module}.{_attribute(value, '__name__') or type(value).__name__}"


def _attribute(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name)
    except Exception:  # whatever a `__getattr__` makes of a name that was not meant for it
        return None


def _is_toolchain(name: str) -> bool:
    return f"{name}.".startswith(_TOOLCHAIN)


@functools.cache
def _source_of(definition: Any) -> str:
    try:
        return _digest(Path(sys.modules[definition.__module__].__file__ or "").read_bytes())
    except (KeyError, AttributeError, OSError):
        return ""


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part if isinstance(part, bytes) else ascii(part).encode())
    return digest.hexdigest()[:32]

"""A digest of all that a bot holds: its code, and every value that the code can reach.

A pickle would not do. It names an importable function without its globals, and the pickles of
equal classes, sets and tensors differ from one process to the next.
"""

import contextlib
import copyreg
import dis
import functools
import hashlib
import io
import logging
import os
import random
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from pathlib import PurePath
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from experiments.tournament.hosting.libraries import is_library
from experiments.tournament.hosting.sending import _GLOBAL_GENERATORS as GLOBAL_GENERATORS

# Libraries read these from C or Rust, where `FileWatch` cannot see it.
_MODEL_FILES = (".safetensors", ".onnx", ".h5", ".keras", ".gguf", ".tflite", ".pt", ".pth")
_IMMUTABLE_TYPE = 1 << 8
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_PLUMBING = (
    *(io.IOBase, logging.Logger, Executor, threading.Thread, weakref.ref, random.SystemRandom),
    *(type(threading.Lock()), type(threading.RLock()), type(os.environ)),
)


class Fingerprint:
    """Bots with equal digests play alike, unless they hold something `opaque`.

    `own` is a package that counts as the user's code, though it may be installed as a library.
    """

    def __init__(self, bot: object, own: str = "") -> None:
        self.opaque = False  # it holds an object that shows nothing of its state
        self.has_data = False  # it holds arrays, or names a model's file
        self.modules: set[str] = set()  # the user's own that it reaches, which can be imported
        self._own = own
        self._seen: dict[int, tuple[object, bytes]] = {}  # the object is kept, so its id is too
        try:
            self.digest = self._digest(bot).hex()
        except RecursionError:
            self.digest, self.opaque = "", True
        self._seen.clear()

    def _digest(self, value: Any) -> bytes:
        if value is None or type(value) in (bool, float, complex):
            return f"{value!r};".encode()
        if type(value) is int:
            return f"{value:x};".encode()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, b"cycle;"
            whole = hashlib.sha256(type(value).__qualname__.encode())
            try:
                for part in self._parts(value):
                    whole.update(part)
            except RecursionError:
                raise
            except Exception:
                self.opaque = True
            self._seen[id(value)] = value, whole.digest()
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterable[bytes]:
        kind, tensor = type(value), getattr(sys.modules.get("torch"), "Tensor", ())
        if kind in (bytes, bytearray):
            return [value]
        if kind is str or isinstance(value, PurePath):
            return self._text(str(value))
        if kind is np.ndarray and not value.dtype.hasobject:
            self.has_data = True
            return [f"{value.dtype}{value.shape}".encode(), value.tobytes()]
        if kind in (set, frozenset):
            return sorted(map(self._digest, value))
        if isinstance(value, tensor):
            raw = value.detach().cpu().contiguous().flatten().view(sys.modules["torch"].uint8)
            return map(self._digest, (str(value.dtype), tuple(value.shape), raw.numpy()))
        return map(self._digest, self._contents(value))

    def _text(self, text: str) -> Iterator[bytes]:
        """With what it may be the name of: a variable of the environment, or a model's file."""
        yield f"{text}\0{os.environ.get(text) if text.isidentifier() else None}".encode(
            errors="surrogatepass"
        )
        if text.endswith(_MODEL_FILES):
            self.has_data = True
            if os.path.isfile(text):
                yield file_digest(text).encode()
            else:  # part of a path
                self.opaque = True

    def _contents(self, value: Any) -> Iterable[Any]:
        match value:
            case list() | tuple() if type(value) in (list, tuple):
                return value
            case _ if type(value) in (dict, MappingProxyType):
                return (part for item in list(value.items()) for part in item)
            case CodeType():
                return value.co_code, value.co_consts, value.co_names, value.co_exceptiontable
            case FunctionType():
                return self._function(value)
            case MethodType():
                return value.__func__, value.__self__
            case staticmethod() | classmethod():
                return [value.__func__]
            case property():
                return value.fget, value.fset
            case functools.cached_property():
                return [value.func]
            case type():
                return self._class(value)
            case ModuleType():
                if self._is_own(value.__name__, value):
                    return value.__name__, _globals(vars(value), vars(value))
                return _with_version(value.__name__)
            case _ if isinstance(value, _PLUMBING) or id(value) in GLOBAL_GENERATORS:
                return []
            case _ if self._own and isinstance(value, _GENERATORS):
                return []  # seeded by its source, or else never the same twice
        return self._instance(value)

    def _function(self, function: FunctionType) -> Iterator[Any]:
        code, module = function.__code__, function.__globals__.get("__name__") or ""
        if self._is_own(module, sys.modules.get(module)):
            yield from (code, _globals(function.__globals__, _names(code)), vars(function))
        else:
            yield from (code.co_qualname, _with_version(module))
        yield function.__defaults__, function.__kwdefaults__
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # it is still empty
                yield cell.cell_contents

    def _class(self, cls: type) -> Iterable[Any]:
        if cls.__flags__ & _IMMUTABLE_TYPE:  # written in C, perhaps with no module to its name
            return [cls.__qualname__]
        if not self._is_own(cls.__module__, sys.modules.get(cls.__module__)):
            return cls.__qualname__, _with_version(cls.__module__)
        members = {
            name: member
            for name, member in sorted(vars(cls).items())
            if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
        }
        return cls.__qualname__, cls.__bases__, members

    def _instance(self, value: Any) -> Iterator[Any]:
        """As pickle takes it apart."""
        yield type(value)
        attributes = getattr(value, "__dict__", {})
        if "__wrapped__" in attributes and is_library(sys.modules.get(type(value).__module__)):
            yield attributes["__wrapped__"]  # behind a cache or a compiler
            return
        try:
            reducer: Any = copyreg.dispatch_table.get(type(value))
            parts = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:
            self.opaque, parts = True, [dict(attributes)]
        for part in [parts] if isinstance(parts, str) else parts:
            yield list(part) if isinstance(part, Iterator) else part

    def _is_own(self, name: str, module: ModuleType | None) -> bool:
        if is_library(module) and name.partition(".")[0] != self._own:
            return False
        if name != "__main__" and name in sys.modules:
            self.modules.add(name)
        return True


def file_digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _names(code: CodeType) -> Iterator[str]:
    """The globals that it reads, in its inner functions too."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _names(instruction.argval)


def _globals(module: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """A module's own generator is its luck, which is no part of how well it plays."""
    wanted = (name for name in sorted({*names} & {*module}) if not name.startswith(("__", "@")))
    return {name: module[name] for name in wanted if not isinstance(module[name], _GENERATORS)}


def _with_version(module: str) -> tuple[str, str]:
    package = module.partition(".")[0]
    version = getattr(sys.modules.get(package), "__dict__", {}).get("__version__")
    return module, "" if package == "cardtable" else str(version)

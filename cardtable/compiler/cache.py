"""A disk cache for compiled code that an edit to any file it depends on makes stale.

Numba's own cache looks only at the file of the function that Python calls, so it would hide a
change to the rules from a loop that lives in another file.
"""

import contextlib
import functools
import hashlib
import importlib.util
import os
import re
import sys
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

_IMPORT = re.compile(r"^(?:from|import) ([\w.]+)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_watched_packages = {"cardtable"}


@functools.cache
def watch(module: str) -> None:
    """Counts the package of `module` among those whose edits make a cache stale."""
    _watched_packages.add(module.partition(".")[0])
    # Read now: by the time a kernel is compiled, a file may no longer be what was imported.
    prefixes = tuple(f"{package}." for package in _watched_packages)
    for loaded in [name for name in list(sys.modules) if name.startswith(prefixes)]:
        _source(loaded)


def attach(dispatcher: Any, modules: list[str]) -> None:
    """Caches `dispatcher` for as long as `modules`, and all that they import, stay the same."""
    # With no writable folder at all, Numba raises; each process then compiles for itself.
    with contextlib.suppress(RuntimeError):
        dispatcher._cache = _Cache(dispatcher.py_func, modules)


_FunctionCache: Any = FunctionCache  # Numba has no annotations for it


class _Cache(_FunctionCache):
    def __init__(self, function: Any, modules: list[str]) -> None:
        super().__init__(function)
        checks_bounds = numba.config.BOUNDSCHECK  # type: ignore[attr-defined]
        self._cache_file._source_stamp = (_digest(modules), checks_bounds)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # The file's name and stamp already say what the function closes over.
        return sig, codegen.magic_tuple()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, and SciPy, which cached code has no use for.
        rtsys.initialize(target_context)
        found = None
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(sig, target_context)
        if found is None:
            _announce_compiling()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs the next start-up, not this run
            super().save_overload(sig, data)


def _digest(roots: list[str]) -> str:
    seen: set[str] = set()
    waiting = list(roots)
    while waiting:
        module = waiting.pop()
        if module not in seen:
            seen.add(module)
            waiting += _imports(module)
    return hashlib.sha256("".join(map(_source, sorted(seen))).encode()).hexdigest()


def _imports(module: str) -> list[str]:
    found = []
    for parent, names in _IMPORT.findall(_source(module)):
        parent = importlib.util.resolve_name(parent, sys.modules[module].__package__)
        if parent.partition(".")[0] in _watched_packages:
            for name in re.findall(r"(\w+)(?: as \w+)?", names) or [""]:
                found.append(f"{parent}.{name}" if f"{parent}.{name}" in sys.modules else parent)
    return found


@functools.cache
def _source(module: str) -> str:
    return Path(getattr(sys.modules[module], "__file__", None) or os.devnull).read_text(
        encoding="utf-8"
    )


@functools.cache
def _announce_compiling() -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        print("cardtable: compiling for this machine; later runs start at once", file=sys.stderr)

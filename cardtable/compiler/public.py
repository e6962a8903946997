"""Compiling by Numba's public interface, for the releases whose internals we have not tested."""

import contextlib
import functools
import shutil
import threading
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numba
from numba import types
from numba.extending import lower_builtin, register_jitable, type_callable

from cardtable.compiler.cache import Entry, unused_path, writable_folder
from cardtable.compiler.calls import copy_of, parameter_types, rename_uniquely
from cardtable.compiler.events import announce_compiling
from cardtable.compiler.settings import config

Files: TypeAlias = dict[str, bytes]  # by name

_lock = threading.RLock()


def register(function: Any, **options: Any) -> None:
    """Lets compiled code call `function`. `options` are those of `numba.njit`.

    `register_jitable` alone would not widen the arguments, on which the arithmetic depends.
    """
    body = register_jitable(**options)(copy_of(function))

    @functools.cache
    def signature(context: Any, arguments: tuple[Any, ...]) -> Any:
        callee = context.resolve_value_type(rename_uniquely(body))
        return context.resolve_function_type(callee, arguments, {})

    @type_callable(function)
    def type_call(context: Any) -> Any:
        @functools.wraps(function)
        def typer(*args: Any, **keywords: Any) -> Any:
            return signature(context, parameter_types(function, args, keywords))

        return typer

    @lower_builtin(function, types.VarArg(types.Any))
    def lower_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = context.typing_context.resolve_value_type(body)
        return context.get_function(callee, signature)(builder, arguments)


def make_kernel(function: Any, **options: Any) -> Any:
    """`function`, compiled or read from the cache when it is first called with some types."""
    return _Kernel(function, options)


class _Kernel:
    """A dispatcher whose machine code is kept in our cache.

    The only public way to get that code out of Numba, or back in, is Numba's own cache, which
    trusts its files. So that gets a temporary folder, and we carry the files to and from an entry.
    """

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self._dispatcher: Any = None
        self._folder: _TransitFolder | None = None
        self._files: dict[Any, Files] = {}  # by signature

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        dispatcher = self._dispatcher or self._load()
        try:
            return dispatcher(*args, **keywords)
        except OSError:  # Numba has compiled it, could not write its files, and has not run it
            return dispatcher(*args, **keywords)
        finally:
            if len(dispatcher.overloads) != len(self._files):
                self._collect(dispatcher)

    @property
    def stats(self) -> Any:
        return self._load().stats

    def _load(self) -> Any:
        with _lock:
            if self._dispatcher is None:
                copy = copy_of(self._function)
                dispatcher, self._folder = _caching_dispatcher(copy, self._options)
                rename_uniquely(copy)  # only now, since Numba has named its files after it
                self._entry = Entry(self._function)
                if self._folder:
                    self._restore(dispatcher, self._folder)
                if not self._files:
                    announce_compiling(self._function)
                self._dispatcher = dispatcher
            return self._dispatcher

    def _restore(self, dispatcher: Any, folder: "_TransitFolder") -> None:
        for signature, files in (self._entry.load() or {}).items():
            with contextlib.suppress(Exception):
                folder.put(files)
                dispatcher.compile(signature)
            if dispatcher.stats.cache_hits[signature]:
                self._files[signature] = files
            self._collect(dispatcher)

    def _collect(self, dispatcher: Any) -> None:
        """Empties the folder, and saves what has been compiled into it."""
        with _lock:
            new = set(dispatcher.signatures) - set(self._files)
            files = self._folder.take() if self._folder else {}
            self._files |= dict.fromkeys(new, files)
            if new and files:
                self._entry.save({key: kept for key, kept in self._files.items() if kept})


class _TransitFolder(NamedTuple):
    """It exists only while files pass through."""

    root: Path
    inner: Path  # where Numba puts this function's files

    def put(self, files: Files) -> None:
        self.inner.mkdir(parents=True)
        for name, content in files.items():
            (self.inner / name).write_bytes(content)

    def take(self) -> Files:
        try:
            return {path.name: path.read_bytes() for path in self.inner.iterdir()}
        except OSError:
            return {}
        finally:
            shutil.rmtree(self.root, ignore_errors=True)


def _caching_dispatcher(function: Any, options: Any) -> tuple[Any, _TransitFolder | None]:
    """Or one that caches nothing, if there is no folder to write to."""
    if folder := writable_folder(function):
        root, usual = unused_path(folder), config.CACHE_DIR
        try:
            config.CACHE_DIR = str(root)
            dispatcher: Any = numba.njit(cache=True, **options)(function)
            if (inner := Path(dispatcher.stats.cache_path)).is_relative_to(root):
                return dispatcher, _TransitFolder(root, inner)
        except RuntimeError:  # the function has no source file
            pass
        finally:
            config.CACHE_DIR = usual
            shutil.rmtree(root, ignore_errors=True)
    return numba.njit(**options)(function), None

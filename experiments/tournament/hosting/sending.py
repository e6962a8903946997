"""Getting a user's bot to another process as it is in this one."""

import dis
import functools
import io
import os
import pkgutil
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_OURS = ("agents", "cardtable", "experiments", "kabooenv", "kungfoodenv")
# Where to find each, by its id. `from random import choice` gives a method of the first.
_GLOBAL_GENERATORS = {
    id(pkgutil.resolve_name(name)): name for name in ("random:_inst", "numpy.random.mtrand:_rand")
}


class Packer(cloudpickle.Pickler):
    """Pickles the user's own code by value, with the globals that it reads.

    To import that code again would lose what has been done to it here, such as training.
    """

    def __init__(self, bot: Any, game_package: str) -> None:
        super().__init__(file := io.BytesIO())
        self._bot, self._file, self._libraries = bot, file, {*_OURS, game_package}
        # Its own package counts as the user's, even if that is installed. A network's is torch.
        code = bot.function if isinstance(getattr(bot, "function", None), FunctionType) else bot
        self._package = _package(getattr(code, "__module__", None) or "")
        self.modules: set[ModuleType] = set()  # the user's own that it reaches

    def pack(self) -> bytes:
        before = cloudpickle.list_registry_pickle_by_value()
        try:
            self.dump(self._bot)
        finally:
            for name in cloudpickle.list_registry_pickle_by_value() - before:
                cloudpickle.unregister_pickle_by_value(sys.modules[name])
        return self._file.getvalue()

    def is_own(self, name: str) -> bool:
        """Whether it is a module that the user has written, and this process has imported."""
        path = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        if not isinstance(path, str) or _package(name) in {*self._libraries, "__main__"}:
            return False
        is_stdlib = _package(name) in sys.stdlib_module_names and not _is_users_file(path)
        return not is_stdlib and (_package(name) == self._package or _is_users_file(path))

    def reducer_override(self, value: Any) -> Any:
        if id(value) in _GLOBAL_GENERATORS:  # a copy would not be seeded for each game
            return pkgutil.resolve_name, (_GLOBAL_GENERATORS[id(value)],)
        if isinstance(value, FunctionType | type | ModuleType):
            name = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
            if self.is_own(name):
                self.modules.add(sys.modules[name])
                cloudpickle.register_pickle_by_value(sys.modules[name])
            if isinstance(value, FunctionType) and (name == "__main__" or self.is_own(name)):
                for module in _imports(value.__code__):
                    if self.is_own(module or name):
                        raise ImportError(f"{value.__name__} would import {module} anew")
        return super().reducer_override(value)


def source_files(module: str, imported: set[str]) -> tuple[str | None, dict[str, bytes]]:
    """The folder and the files of `module`, and of the modules that it imported from there."""
    folders = {name: folder for name in imported if (folder := _folder(name))}
    if module not in folders:
        return None, {}
    folder = folders[module]
    own = [name for name in folders if folders[name] == folder]
    if folder.name in _PACKAGE_FOLDERS:  # its neighbours there are libraries
        own = [name for name in own if _package(name) == _package(module)]
    paths = (Path(str(sys.modules[name].__file__)) for name in own)
    return str(folder), {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _folder(module: str) -> Path | None:
    """The entry of `sys.path` in which a module was found."""
    path = Path(getattr(sys.modules[module], "__dict__", {}).get("__file__") or "")
    depth = module.count(".") + (path.stem == "__init__")
    return path.parents[depth] if path.is_file() and depth < len(path.parents) else None


def _imports(code: CodeType) -> Iterator[str]:
    """The modules that it imports as it runs, in its inner functions too."""
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _imports(instruction.argval)


def _package(module: str) -> str:
    return module.partition(".")[0]


@functools.cache
def _is_users_file(path: str) -> bool:
    found, stdlib = Path(os.path.realpath(path)), os.path.realpath(sysconfig.get_path("stdlib"))
    is_library = _PACKAGE_FOLDERS.intersection(found.parts) or found.is_relative_to(stdlib)
    return found.suffix == ".py" and found.is_file() and not is_library

"""Keeps the import paths of every release working, for programs and for pickles.

`_moves.txt` is the table. A module that is gone is made up on demand, and one that still exists
looks there for a name that it lacks.
"""

import functools
import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

_LINES = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
_TABLE = dict(line.split() for line in _LINES if line.strip() and line[0] != "#")
REMOVED = {old for old, new in _TABLE.items() if new == "-"}
_NAMES = {old: new for old, new in _TABLE.items() if ":" in new}
_MODULES = {old: new for old, new in _TABLE.items() if old not in REMOVED and old not in _NAMES}
_CHANGED = {*_MODULES, *(old.rpartition(".")[0] for old in _TABLE)}


def module_now(name: str) -> str:
    return _MODULES.get(name, name)


def install() -> None:
    sys.meta_path.insert(0, _Finder())
    for name in _CHANGED & sys.modules.keys():  # the packages that are being imported
        _add_old_names(sys.modules[name])


def _add_old_names(module: ModuleType) -> None:
    """A module that is in the table must not have a `__getattr__` of its own."""
    vars(module)["__getattr__"] = functools.partial(_look_up, module.__name__)


def _look_up(module: str, name: str) -> Any:
    old = f"{module}.{name}"
    if name == "__all__" and (module in _MODULES or _renamed(module)):  # for `import *`
        homes = sys.modules[module], importlib.import_module(module_now(module))
        names = {name for home in homes for name in vars(home) if name[0] != "_"}
        return sorted(names | _renamed(module))
    if old in _NAMES:
        home, _, new_name = _NAMES[old].partition(":")
        return getattr(importlib.import_module(home), new_name)
    if old in _MODULES:
        return importlib.import_module(old)
    if module in _MODULES and not name.startswith("__"):
        return getattr(importlib.import_module(_MODULES[module]), name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def _renamed(module: str) -> set[str]:
    return {old.rpartition(".")[2] for old in _NAMES if old.rpartition(".")[0] == module}


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _CHANGED:
            return None
        spec = PathFinder.find_spec(name, path)
        # A folder that an upgrade left behind, with only its __pycache__, has no loader.
        if spec and spec.loader:
            if type(spec.loader) is SourceFileLoader:
                spec.loader = _SourceWithOldNames(name, spec.loader.path)
            return spec
        if name in _MODULES:
            has_children = any(old.startswith(f"{name}.") for old in _MODULES)
            return ModuleSpec(name, _Moved(), is_package=has_children)
        return None


class _SourceWithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        _add_old_names(module)
        super().exec_module(module)


class _Moved(Loader):
    def exec_module(self, module: ModuleType) -> None:
        now = importlib.import_module(_MODULES[module.__name__])
        vars(module).update(__wrapped__=now, __doc__=f"Now `{now.__name__}`.")
        _add_old_names(module)

    def get_code(self, name: str) -> CodeType:
        """For `python -m`."""
        run = f"import runpy; runpy.run_module({_MODULES[name]!r}, None, '__main__', True)"
        return compile(run, name, "exec")

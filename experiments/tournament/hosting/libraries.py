"""Which files are a user's own, and which belong to Python, a library or the system."""

import functools
import os
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

PACKAGE_FOLDERS = ("site-packages", "dist-packages")
_OURS = ("agents", "cardtable", "experiments", "kabooenv", "kungfoodenv")
_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/System", "/private/etc")


@functools.lru_cache(maxsize=4096)
def is_library_file(path: str) -> bool:
    found = Path(os.path.realpath(path))
    is_installed = any(part in PACKAGE_FOLDERS or part.endswith("-info") for part in found.parts)
    return is_installed or any(map(found.is_relative_to, _roots()))


def is_library(module: ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return False
    names = vars(module)
    if path := names.get("__file__") or next(iter(names.get("__path__") or ()), None):
        return not isinstance(path, str) or is_library_file(path)
    # Built in, or made by an extension module.
    return module.__name__.partition(".")[0] in sys.builtin_module_names or (
        "." in module.__name__ and is_library(sys.modules.get(module.__name__.rpartition(".")[0]))
    )


@functools.cache
def _roots() -> list[Path]:
    python = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix, "DLLs")]
    ours = [Path(__file__).parents[3] / package for package in _OURS]
    return [Path(os.path.realpath(root)) for root in (*python, *ours, *map(Path, _SYSTEM))]

"""Seeding the global generators of a bot's process."""

import contextlib
import importlib.util
import pkgutil
import random
import sys
from collections.abc import Callable, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

# Where to find each, by its id. `from random import choice` gives a method of the first.
GLOBAL_GENERATORS = {
    id(pkgutil.resolve_name(name)): name for name in ("random:_inst", "numpy.random.mtrand:_rand")
}


class Generators(MetaPathFinder):
    """Those of `random`, NumPy and torch.

    A bot may import torch in the middle of a game. It is then seeded as it arrives, so that game
    goes as it would have in a process that had torch already. The import runs within `importing()`.
    """

    def __init__(self, importing: Callable[[], contextlib.AbstractContextManager[Any]]) -> None:
        self._importing, self._seed, self._finding = importing, 0, False
        sys.meta_path.insert(0, self)

    def seed(self, seed: int) -> None:
        self._seed = seed
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if "torch" in sys.modules:
            sys.modules["torch"].default_generator.manual_seed(seed)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "torch" or self._finding:
            return None
        self._finding = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._finding = False
        if spec and spec.loader:
            spec.loader.exec_module = self._then_seeding(spec.loader.exec_module)
        return spec

    def _then_seeding(self, execute: Callable[[ModuleType], None]) -> Callable[[ModuleType], None]:
        def exec_module(torch: ModuleType) -> None:
            states = random.getstate(), np.random.get_state()
            with self._importing():
                execute(torch)
            random.setstate(states[0])
            np.random.set_state(states[1])
            torch.default_generator.manual_seed(self._seed)

        return exec_module

"""The global generators of `random`, NumPy and torch, from which a user's bot may draw."""

import importlib.util
import random
import sys
from collections.abc import Callable, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Self

import numpy as np

from agents.deadline import clock


class GlobalGenerators(MetaPathFinder):
    """Lends them to a bot for the length of a `with` block, and then puts them back as they were.

    A bot may import torch in the middle of a game. It is then seeded as it arrives, so that game
    goes as it would have in a process that had torch already.
    """

    def __init__(self) -> None:
        self._seed, self._finding = 0, False

    def __enter__(self) -> Self:
        self._lent = self.save()
        sys.meta_path.insert(0, self)
        return self

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)
        self.restore(self._lent)

    def seed(self, seed: int) -> None:
        self._seed = seed
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(seed)

    def save(self) -> tuple[Any, ...]:
        torch = sys.modules.get("torch")
        return self._seed, random.getstate(), np.random.get_state(), torch and torch.get_rng_state()

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.seed(saved[0])
        random.setstate(saved[1])
        np.random.set_state(saved[2])
        if saved[3] is not None:
            sys.modules["torch"].set_rng_state(saved[3])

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
            saved = self._seed, random.getstate(), np.random.get_state(), None
            with clock.stopped():
                execute(torch)
            self.restore(saved)

        return exec_module

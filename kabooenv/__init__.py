"""Kaboo: a memory game for 2 to 8 players. Hold the lowest total in face-down cards.

The names here are those of the newest version. `smallkaboo_v0` is small enough to solve.
"""

from kabooenv import kaboo_v0, smallkaboo_v0
from kabooenv.kaboo_v0 import GAME, Rules, batch, env, parallel_env, raw_env
from kabooenv.view import View

__all__ = [
    "GAME",
    "Rules",
    "View",
    "batch",
    "env",
    "kaboo_v0",
    "parallel_env",
    "raw_env",
    "smallkaboo_v0",
]

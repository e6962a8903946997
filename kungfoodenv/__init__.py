"""Kung Food: a fighting game for 2 to 8 players. Chain attacks, block, and keep the most Ki.

The names here are those of the newest version.
"""

from kungfoodenv import kungfood_v0, kungfood_v1
from kungfoodenv.kungfood_v1 import GAME, Rules, batch, env, parallel_env, raw_env
from kungfoodenv.view import View

__all__ = [
    "GAME",
    "Rules",
    "View",
    "batch",
    "env",
    "kungfood_v0",
    "kungfood_v1",
    "parallel_env",
    "raw_env",
]

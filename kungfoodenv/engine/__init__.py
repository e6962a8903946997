"""Kung Food's compiled functions, under the names of `cardtable.core.engine.Engine`."""

from kungfoodenv.engine.legal import mark_legal, prune
from kungfoodenv.engine.observation import mask_hidden, observe
from kungfoodenv.engine.rules import play
from kungfoodenv.engine.sampling import redeal
from kungfoodenv.engine.state import SETUP, STATE
from kungfoodenv.engine.table import stack
from kungfoodenv.engine.turns import score_reward, start

__all__ = [
    "SETUP",
    "STATE",
    "mark_legal",
    "mask_hidden",
    "observe",
    "play",
    "prune",
    "redeal",
    "score_reward",
    "stack",
    "start",
]

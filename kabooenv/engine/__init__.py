"""Kaboo's compiled functions, under the names of `cardtable.core.engine.Engine`."""

from kabooenv.engine.legal import mark_legal
from kabooenv.engine.observation import mask_hidden, observe
from kabooenv.engine.rules import play, start
from kabooenv.engine.sampling import redeal
from kabooenv.engine.scoring import score_reward
from kabooenv.engine.state import SETUP, STATE
from kabooenv.engine.table import stack

__all__ = [
    "SETUP",
    "STATE",
    "mark_legal",
    "mask_hidden",
    "observe",
    "play",
    "redeal",
    "score_reward",
    "stack",
    "start",
]

"""Kaboo's compiled functions, under the names of `cardtable.core.engine.Engine`."""

from kabooenv.engine.legal import mark_legal
from kabooenv.engine.memory import NOTES, remember
from kabooenv.engine.observation import mask_hidden, observe
from kabooenv.engine.rules import play, start
from kabooenv.engine.sampling import redeal
from kabooenv.engine.scoring import score_reward
from kabooenv.engine.sensible import prune
from kabooenv.engine.state import SETUP, STATE
from kabooenv.engine.table import stack

__all__ = [
    "NOTES",
    "SETUP",
    "STATE",
    "mark_legal",
    "mask_hidden",
    "observe",
    "play",
    "prune",
    "redeal",
    "remember",
    "score_reward",
    "stack",
    "start",
]

"""Kaboo's compiled functions, under the names of `cardtable.game.Engine`."""

from kabooenv.legal import mark_legal
from kabooenv.observation import mask_hidden, observe
from kabooenv.options import SETUP
from kabooenv.rules import play, start
from kabooenv.sampling import redeal
from kabooenv.scoring import score_reward
from kabooenv.state import STATE
from kabooenv.table import stack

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

"""Kung Food's compiled functions, under the names of `cardtable.game.Engine`."""

from kungfoodenv.legal import mark_legal
from kungfoodenv.observation import mask_hidden, observe
from kungfoodenv.options import SETUP
from kungfoodenv.rules import play
from kungfoodenv.sampling import redeal
from kungfoodenv.state import STATE
from kungfoodenv.table import stack
from kungfoodenv.turns import score_reward, start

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

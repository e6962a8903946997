"""The `random` bot: every legal action is equally likely."""

from typing import Any

import numpy as np

from cardtable.jit import Record, compiled, scratch
from cardtable.kernels import random_legal
from cardtable.state import MAX_ACTIONS


@compiled
def choose(game: Record, setup: Record, dice: Record, engine: Any) -> int:
    mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
    engine.mark_legal(game, setup, mask)
    return random_legal(dice, mask)

"""The `random` bot: every legal action is equally likely."""

from typing import Any

import numpy as np

from cardtable.compiler import Record, compiled, scratch
from cardtable.core.masks import random_legal
from cardtable.core.state import MAX_ACTIONS


@compiled
def choose(state: Record, setup: Record, rng: Record, engine: Any) -> int:
    mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
    engine.mark_legal(state, setup, mask)
    return random_legal(rng, mask)

"""Answers the questions that have one legal answer, and leaves the others to a learner."""

from typing import Any

import numpy as np

from cardtable.compiler import Array, Record, compiled, inlined, scratch
from cardtable.core.kernels import list_actions
from cardtable.core.state import MAX_ACTIONS

UNDECIDED = -1


@inlined
def only_action(mask: Array) -> int:
    actions = scratch(MAX_ACTIONS, np.uint8)
    return actions[0] + 0 if list_actions(mask, actions) == 1 else UNDECIDED


@compiled
def choose(state: Record, setup: Record, rng: Record, engine: Any) -> int:
    mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
    engine.mark_legal(state, setup, mask)
    return only_action(mask)

"""Checking actions, before any reaches compiled code."""

from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.kernels import first_illegal
from cardtable.core.options import OneOf
from cardtable.core.text import shown
from cardtable.core.threads import Threads

ILLEGAL_ACTION = OneOf("raise", "first_legal")


def check_action(rules: Rules, action: Any) -> int:
    """`action` as an int, if it is in the action space."""
    plain = action
    if isinstance(action, np.generic | np.ndarray) and action.ndim == 0:
        plain = action.item()
    is_whole = isinstance(plain, int) and not isinstance(plain, bool)
    if is_whole and 0 <= plain < len(rules.action_names):
        return plain
    raise ValueError(
        f"{shown(action)} is not an action: it must be a whole number "
        f"from 0 to {len(rules.action_names) - 1}, an index into action_names"
    )


def refusal(rules: Rules, action: int, mask: Array) -> str:
    """Why an action of the space cannot be played."""
    names = rules.action_names
    legal = ", ".join(f"{names[other]} ({other})" for other in np.flatnonzero(mask))
    return f"{names[action]} ({action}) is not legal now; the legal actions are {legal}"


def check_actions(
    rules: Rules, actions: Any, masks: Array, illegal_action: str, threads: Threads
) -> Array:
    """One legal action for each mask, in a new array."""
    given = np.asarray(actions)
    if given.shape != (len(masks),) or given.dtype.kind not in "iu":
        raise ValueError(
            f"actions must be {len(masks)} whole numbers, one for each game, "
            f"not {given.dtype} of shape {given.shape}"
        )
    checked = given.astype(np.int64)
    row = min(threads.run(first_illegal, masks, checked))
    while row < len(masks):
        try:
            action = check_action(rules, given[row].item())
        except ValueError as error:
            raise ValueError(f"game {row}: {error}") from None
        if illegal_action == "raise":
            raise ValueError(f"game {row}: {refusal(rules, action, masks[row])}")
        checked[row] = masks[row].argmax()
        row = first_illegal(row, len(masks), masks, checked)
    return checked

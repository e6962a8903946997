"""Checking actions, before any reaches compiled code."""

from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.masks import first_illegal
from cardtable.core.options import OneOf
from cardtable.core.text import short_repr

_USUAL, _INT64 = (int, np.int64), np.dtype(np.int64)
ILLEGAL_ACTION = OneOf("raise", "first_legal")


def check_action(rules: Rules, action: Any) -> int:
    """`action` as an int, if it is in the action space."""
    if type(action) in _USUAL and 0 <= (usual := int(action)) < len(rules.action_names):
        return usual
    plain = action
    if isinstance(action, np.generic | np.ndarray) and action.ndim == 0:
        plain = action.item()
    is_whole = isinstance(plain, int) and not isinstance(plain, bool)
    if is_whole and 0 <= plain < len(rules.action_names):
        return plain
    raise ValueError(
        f"{short_repr(action)} is not an action: it must be a whole number "
        f"from 0 to {len(rules.action_names) - 1}, an index into action_names"
    )


def refusal(rules: Rules, action: int, mask: Array) -> str:
    """Why an action of the space cannot be played."""
    names = rules.action_names
    if not mask.any():
        return f"{names[action]} ({action}) is not legal: the game is over"
    legal = ", ".join(f"{names[other]} ({other})" for other in np.flatnonzero(mask))
    return f"{names[action]} ({action}) is not legal now; the legal actions are {legal}"


def check_answer(rules: Rules, answer: Any, legal: tuple[int, ...]) -> int:
    """`answer` as an int, if it is one of the `legal` actions."""
    action = check_action(rules, answer)
    if action not in legal:
        raise ValueError(refusal(rules, action, np.isin(range(len(rules.action_names)), legal)))
    return action


def whole_numbers(name: str, given: Any, count: int, below: int | None = None) -> Array:
    """`count` of them, in a new array of int64; with `below`, each from 0 to under that."""
    array = np.asarray(given)
    if array.dtype is _INT64 and array.shape == (count,) and below is None:  # the usual case
        return array.copy()
    if array.shape != (count,) or (array.dtype.kind not in "iu" and count):
        raise ValueError(
            f"{name} must be {count} whole numbers, one for each game, "
            f"not {array.dtype} of shape {array.shape}"
        )
    if array.dtype == np.uint64:  # or the highest would become -1
        array = np.minimum(array, np.uint64(np.iinfo(np.int64).max))
    numbers = array.astype(np.int64)
    if below is not None and count:
        worst = numbers[numbers.view(np.uint64).argmax()]  # a negative one, or else the highest
        if not 0 <= worst < below:
            raise ValueError(f"{name} must be from 0 to {below - 1}, not {worst}")
    return numbers


def check_actions(
    rules: Rules, actions: Any, masks: Array, illegal_action: str, advice: str = ""
) -> Array:
    """One legal action for each mask, in a new array. `advice` ends a refusal."""
    checked = whole_numbers("actions", actions, len(masks))
    row = first_illegal(0, masks, checked)
    while row < len(masks):
        try:
            action = check_action(rules, np.asarray(actions)[row].item())
        except ValueError as error:
            raise ValueError(f"game {row}: {error}") from None
        if illegal_action == "raise":
            raise ValueError(f"game {row}: {refusal(rules, action, masks[row])}{advice}")
        checked[row] = masks[row].argmax()
        row = first_illegal(row, masks, checked)
    return checked

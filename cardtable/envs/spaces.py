"""Gymnasium's spaces, for any game."""

from typing import Any

from gymnasium import spaces

from cardtable.actions import ActionSpace  # some saved models name it here
from cardtable.core.observer import Observer
from cardtable.layout import Layout


def observation_space(layout: Layout) -> spaces.Box:
    return spaces.Box(*layout.bounds(), dtype=layout.dtype)


def action_space(observer: Observer) -> ActionSpace:
    space = ActionSpace(len(observer.rules.action_names))
    vars(space).update(description(observer))
    return space


def description(observer: Observer) -> dict[str, Any]:
    """What an environment plays and shows, as plain data."""
    rules = observer.rules
    return {"game": rules.game.id, "options": rules.options(), "settings": dict(observer.settings)}


def learner_spaces(observer: Observer) -> tuple[spaces.Box, ActionSpace]:
    return observation_space(observer.layout), action_space(observer)

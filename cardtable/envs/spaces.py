"""Gymnasium's spaces, for any game."""

from gymnasium import spaces

from cardtable.actions import ActionSpace  # some saved models name it here
from cardtable.core.observer import Observer
from cardtable.layout import Layout


def observation_space(layout: Layout) -> spaces.Box:
    return spaces.Box(*layout.bounds(), dtype=layout.dtype)


def learner_spaces(observer: Observer) -> tuple[spaces.Box, ActionSpace]:
    rules = observer.rules
    actions = ActionSpace(len(rules.action_names))
    actions.game, actions.options = rules.game.id, rules.options()
    actions.settings = dict(observer.settings)
    return observation_space(observer.layout), actions

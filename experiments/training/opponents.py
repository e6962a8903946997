"""Whom the learner plays: its own snapshots, and other bots."""

from typing import Any

import numpy as np

import agents
from agents.network import weights
from agents.network.bot import NetworkBot
from cardtable.compiler import Array
from cardtable.core.game import Rules
from experiments.training.settings import PAST, SELF, Training


class OpponentPool:
    """The bots play arrays that are overwritten in place, so a new snapshot costs one copy."""

    def __init__(self, settings: Training) -> None:
        self._settings = settings
        self._layers = {
            name: weights.blank_layers(settings.rules, 1, settings.features)
            for name in (SELF, PAST)
        }
        self.snapshots: list[Array] = []  # the oldest first
        self._rng = np.random.default_rng(settings.seed)

    @property
    def newest(self) -> Array:
        return self._layers[SELF]

    def opponents(self, rules: Rules) -> list[agents.Bot]:
        """One that is listed twice is loaded once, and so is called once for all its games."""
        listed = self._settings.opponents
        keys = [bot if isinstance(bot, str) else id(bot) for bot in listed]
        unique = dict(zip(keys, listed, strict=True))
        bots = {key: self._load(bot, rules) for key, bot in unique.items()}
        return [bots[key] for key in keys]

    def _load(self, bot: Any, rules: Rules) -> agents.Bot:
        if not (isinstance(bot, str) and bot in self._layers):
            return agents.load(bot, rules)
        features, actions = self._settings.features, self._settings.actions
        return NetworkBot(bot, rules, 0, self._layers[bot], 1.0, features, actions)

    def refresh(self, newest: Array) -> None:
        """Before each rollout: the past is drawn from the later half of the run so far."""
        later = self.snapshots[len(self.snapshots) // 2 :] or [newest]
        self.newest[:] = newest
        self._layers[PAST][:] = later[self._rng.integers(len(later))]

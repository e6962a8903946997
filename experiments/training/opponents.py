"""Whom the learner plays: its own snapshots, and other bots."""

import numpy as np

import agents
from agents.network import weights
from cardtable.compiler import Array
from cardtable.core.game import Rules
from experiments.training.settings import PAST, SELF, Training


class OpponentPool:
    """The bots play arrays that are overwritten in place, so a new snapshot costs one copy."""

    def __init__(self, settings: Training) -> None:
        self._settings = settings
        self._folder = settings.out / "snapshots"
        self._layers = {name: weights.blank_layers(settings.rules) for name in (SELF, PAST)}
        self._snapshots: list[Array] = []
        self._rng = np.random.default_rng(settings.seed)

    def opponents(self, rules: Rules) -> list[agents.Bot]:
        bots = {
            name: weights.network_bot(name, rules, 0, self._layers[name], temperature=1.0)
            if name in self._layers
            else agents.load(name, rules)
            for name in dict.fromkeys(self._settings.opponents)
        }
        return [bots[name] for name in self._settings.opponents]

    def restore(self, steps: int) -> None:
        """Reads the snapshots that the run had made by this step."""
        for path in sorted(self._folder.glob("*.safetensors")):
            network = weights.read(path, self._settings.rules)
            if network.steps <= steps:
                self._snapshots.append(network.layers)

    def add(self, network: weights.Network) -> None:
        path = self._folder / f"{network.steps:012}.safetensors"
        weights.save(path, self._settings.rules, network)
        self._snapshots.append(network.layers)

    def refresh(self, newest: Array) -> None:
        """Before each rollout: the past is drawn from the later half of the run so far."""
        later = self._snapshots[len(self._snapshots) // 2 :] or [newest]
        self._layers[SELF][:] = newest
        self._layers[PAST][:] = later[self._rng.integers(len(later))]

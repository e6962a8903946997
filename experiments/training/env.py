"""The games that a network trains in: tables of several sizes, as one `VecEnv` of features."""

import functools
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

import agents
from agents.description import describe
from agents.network.features import CHOICES
from agents.network.policy import look
from cardtable.compiler import Array, kernel, scratch
from cardtable.core.game import Rules
from cardtable.core.kernels import fill
from cardtable.core.rng import check_seed, fold_in
from cardtable.core.state import MAX_ACTIONS, MAX_OBSERVATION
from cardtable.envs.sb3 import MaskedVecEnv
from cardtable.envs.single_agent import Player, SingleAgentBatch
from experiments.training.onlooker import Onlooker
from experiments.training.settings import Training
from experiments.training.shaping import check_shaping, potentials


class TrainingEnv(MaskedVecEnv):
    """`tables` lists table sizes, which share the games equally; one may be listed twice."""

    def __init__(
        self,
        rules: Rules,
        tables: Sequence[int],
        games: int,
        opponents: Callable[[Rules], Sequence[Player]],
        shaping: bool = False,
        format_version: int | None = None,
        actions: str = "sensible",
        gamma: float = 1.0,
    ) -> None:
        if shaping:
            check_shaping(rules)
        self._shaping, self._potentials = shaping, np.zeros(games, np.float32)
        self._gamma = gamma
        self.features = describe(rules.game).encoder(format_version).FEATURES
        self._encode, self._pruned = encoder(rules, format_version), actions == "sensible"
        self._tables: list[tuple[slice, SingleAgentBatch]] = []
        self._onlookers: list[Onlooker] = []
        shares, first = Counter(tables[at % len(tables)] for at in range(games)), 0
        for players, size in shares.items():
            table = rules.replace(num_players=players)
            observer = Onlooker(table, actions=actions)
            batch = SingleAgentBatch(table, size, opponents(table), observer=observer)
            self._onlookers.append(observer)
            self._tables.append((slice(first, first + size), batch))
            first += size
        self.seconds = 0.0  # spent in the games and their bots
        self._infos: list[dict[str, Any]] = [{}] * games
        features = spaces.Box(-128, 127, (self.features.itemsize,), np.int8)
        super().__init__(games, features, spaces.Discrete(CHOICES))

    @classmethod
    def of(
        cls,
        settings: Training,
        opponents: Callable[[Rules], Sequence[Player]],
        shaping: bool = False,
    ) -> "TrainingEnv":
        learner = settings.features, settings.actions, settings.gamma
        return cls(settings.rules, settings.tables, settings.games, opponents, shaping, *learner)

    def reset(self) -> Array:
        seed = check_seed(self._next_seed)
        for at, (_, batch) in enumerate(self._tables):
            batch.reset(int(fold_in(seed, at)))
        return self._observe()

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        began = time.perf_counter()
        actions = self._features["actions"][np.arange(self.num_envs), self._actions]
        rewards, done = np.empty(self.num_envs, np.float32), np.zeros(self.num_envs, np.bool_)
        for rows, batch in self._tables:
            rewards[rows], finished = batch.step(actions[rows])
            done[rows][finished.rows] = True
            if batch.rules.reward == "win":  # so that the discount makes no loss worth putting off
                rewards[rows] -= ~done[rows] * (1 - self._gamma) / (batch.rules.num_players - 1)
        before, features = self._potentials, self._observe()
        rewards += self._gamma * self._potentials * ~done - before
        self.seconds += time.perf_counter() - began
        return features, rewards, done, self._infos

    def action_masks(self) -> Array:
        return self._features["allowed"].astype(np.bool_)

    def add_teacher(self, teacher: Any) -> None:
        """Before the first `reset`."""
        for onlooker in self._onlookers:
            onlooker.bot = agents.load(teacher, onlooker.rules)

    def teachers_choices(self) -> Array:
        """Games by choices: those that stand for what the teacher would do."""
        tables = zip(self._onlookers, self._tables, strict=True)
        actions = [onlooker.advice(batch.states) for onlooker, (_, batch) in tables]
        return self._features["actions"] == np.concatenate(actions)[:, None]

    def _observe(self) -> Array:
        raw = np.zeros((self.num_envs, self.features.itemsize), np.int8)
        self._features = raw.view(self.features)[:, 0]
        for rows, batch in self._tables:
            batch.states.read(self._encode, self._pruned, self._features[rows])
        if self._shaping:
            self._potentials = np.concatenate([potentials(batch) for _, batch in self._tables])
        return raw


def encoder(rules: Rules, format_version: int | None = None) -> Any:
    """The kernel that writes each game's features over zeros, the privileged ones too."""
    modules: Any = rules.game.engine, describe(rules.game).encoder(format_version)
    return _encoder(*modules)


@functools.cache
def _encoder(engine: Any, encoder: Any) -> Any:
    @kernel(engine, encoder)
    def encode(states: Array, setups: Array, pruned: bool, features: Array) -> None:
        setup = setups[0]
        observation = scratch(MAX_OBSERVATION, np.int8)[: setup.observation_size]
        for row in range(len(states)):
            mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
            fill(observation, 0)
            look(states[row], setup, engine, encoder, observation, mask, pruned)
            encoder.encode(observation, setup, mask, features[row])
            fill(observation, 0)
            engine.observe(states[row], setup, states[row].asked, True, observation)
            encoder.encode_privileged(observation, setup, features[row].privileged)

    return encode

"""The games that a network trains in: tables of several sizes, as one `VecEnv` of packets."""

import functools
import importlib
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from agents.bot import Bot, every_seat
from agents.kits import part
from agents.network.brain import look
from agents.network.packet import CHOICES, MOST_ENTRIES
from agents.network.weights import blank_layers, network_bot
from cardtable.chance import check_seed, derive, mix
from cardtable.jit import Array, kernel, scratch
from cardtable.kernels import fill
from cardtable.learner import Learners, Player
from cardtable.options import Rules
from cardtable.sb3_env import MaskedVecEnv
from cardtable.state import MAX_ACTIONS
from experiments.training.shaping import potentials


class Arena(MaskedVecEnv):
    """`tables` lists table sizes, which share the games equally; one may be listed twice."""

    def __init__(
        self,
        rules: Rules,
        tables: Sequence[int],
        games: int,
        opponents: Callable[[Rules], Sequence[Player]],
        shaping: bool = False,
    ) -> None:
        self._shaping, self._potentials = shaping, np.zeros(games, np.float32)
        features = part(rules, "features")
        self.packet = features.PACKET
        self._encode = encoder(rules)
        self._tables: list[tuple[slice, Learners]] = []
        shares, first = Counter(tables[at % len(tables)] for at in range(games)), 0
        for players, size in shares.items():
            table = rules.replace(num_players=players)
            reflex = network_bot("reflex", table, 0, blank_layers(table, 0))
            learners = Learners(table, size, opponents(table), reflex)
            self._tables.append((slice(first, first + size), learners))
            first += size
        self.seconds = 0.0  # spent in the games and their bots
        self._infos: list[dict[str, Any]] = [{}] * games
        packets = spaces.Box(-128, 127, (self.packet.itemsize,), np.int8)
        super().__init__(games, packets, spaces.Discrete(CHOICES))

    def reset(self) -> Array:
        seed = check_seed(self._next_seed)
        for at, (_, learners) in enumerate(self._tables):
            learners.reset(int(derive(seed, at)))
        return self._observe()

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        began = time.perf_counter()
        actions = self._packets["actions"][np.arange(self.num_envs), self._actions]
        rewards, done = np.empty(self.num_envs, np.float32), np.zeros(self.num_envs, np.bool_)
        for rows, learners in self._tables:
            rewards[rows], finished = learners.step(actions[rows])
            done[rows][finished.rows] = True
        before, packets = self._potentials, self._observe()
        rewards += self._potentials * ~done - before
        self.seconds += time.perf_counter() - began
        return packets, rewards, done, self._infos

    def action_masks(self) -> Array:
        return self._packets["allowed"].astype(np.bool_)

    @property
    def rules_of_tables(self) -> list[Rules]:
        return [learners.rules for _, learners in self._tables]

    def choices_of(self, bots: Sequence[Bot]) -> Array:
        """Games by choices: those that stand for what a bot for each table would do."""
        actions = [
            bot.decide(table.states, every_seat(table.size), mix(table.seeds))
            for bot, (_, table) in zip(bots, self._tables, strict=True)
        ]
        return self._packets["actions"] == np.concatenate(actions)[:, None]

    def _observe(self) -> Array:
        raw = np.zeros((self.num_envs, self.packet.itemsize), np.int8)
        self._packets = raw.view(self.packet)[:, 0]
        for rows, learners in self._tables:
            self._encode(learners.states.games, learners.rules.setup, self._packets[rows])
        if self._shaping:
            self._potentials = np.concatenate([potentials(table) for _, table in self._tables])
        return raw


def encoder(rules: Rules) -> Any:
    """The kernel that fills a packet of zeros for each game, the critic's secrets included."""
    engine: Any = rules.game.engine
    return _encoder(engine.__name__, part(rules, "features").__name__)


@functools.cache
def _encoder(*names: str) -> Any:
    engine, features = map(importlib.import_module, names)

    @kernel(engine, features)
    def encode(games: Array, setups: Array, packets: Array) -> None:
        setup = setups[0]
        observation = scratch(MOST_ENTRIES, np.int8)[: setup.observation_size]
        for row in range(len(games)):
            mask = scratch(MAX_ACTIONS, np.int8)[: setup.actions]
            fill(observation, 0)
            look(games[row], setup, engine, features, observation, mask)
            features.encode(observation, setup, mask, packets[row])
            fill(observation, 0)
            engine.observe(games[row], setup, games[row].asked, True, observation)
            features.encode_secrets(observation, setup, packets[row].secrets)

    return encode

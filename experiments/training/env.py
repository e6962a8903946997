"""The games that a network trains in: tables of several kinds, as one `VecEnv` of features."""

import functools
import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

import agents
from agents.bot import Bot, every_seat
from agents.compiled_bot import CompiledBot
from agents.description import describe
from agents.network.features import CHOICES
from agents.network.inference import look
from cardtable.compiler import Array, kernel, scratch
from cardtable.core.game import Rules
from cardtable.core.observer import Observer
from cardtable.core.rng import check_seed, fold_in
from cardtable.core.state import MAX_ACTIONS, MAX_OBSERVATION
from cardtable.core.state_array import StateArray
from cardtable.envs.sb3 import MaskedVecEnv
from cardtable.envs.single_agent import Player, SingleAgentBatch
from cardtable.layout import fill
from experiments.training.settings import Table, Training, read_table
from experiments.training.shaping import check_shaping, potentials

MOST_PART = 2048  # games that one thread plays at a time


class TeacherObserver(Observer):
    """Shows a teacher that plays from memory the learner's questions that have one answer."""

    def __init__(self, teacher: Bot, actions: str) -> None:
        super().__init__(teacher.rules, actions=actions)
        self.teacher = teacher

    def prepare(self, states: StateArray) -> None:
        self.teacher.prepare(states)

    def play_seats(self, states: StateArray, seats: Array, seeds: Array, rewards: Array) -> int:
        moves = 0
        if states.notes is None:
            return super().play_seats(states, seats, seeds, rewards)
        while True:
            masks = self.action_masks(states)
            if not (forced := states.asks(seats) & (masks.sum(axis=1) == 1)).any():
                return moves
            self.teacher.decide(states, seats * forced, seeds)
            states.play(np.where(forced, masks.argmax(axis=1), -1), rewards)
            moves += int(forced.sum())


class Part(NamedTuple):
    """Some games at one table."""

    rows: slice
    batch: SingleAgentBatch


class TrainingEnv(MaskedVecEnv):
    """The `tables` share the games equally; one may be listed twice. Threads change no game."""

    def __init__(
        self,
        rules: Rules,
        tables: Sequence[int | str],
        games: int,
        opponents: Callable[[Rules], Sequence[Player]],
        shaping: bool = False,
        format_version: int | None = None,
        actions: str = "sensible",
        gamma: float | None = 1.0,
        threads: int = 1,
    ) -> None:
        if shaping:
            check_shaping(rules)
        self._shaping, self._potentials = shaping, np.zeros(games, np.float32)
        self.gammas = np.empty(games, np.float32)
        self.features = describe(rules.game).encoder(format_version).FEATURES
        self._encode, self._pruned = encoder(rules, format_version), actions == "sensible"
        self.parts: list[Part] = []
        self.users_bots: list[Any] = []
        listed = [read_table(entry, rules, gamma) for entry in tables]
        for table, rows in _parts(listed, games):
            observer, bots = Observer(table.rules, actions=actions), opponents(table.rules)
            batch = SingleAgentBatch(table.rules, rows.stop - rows.start, bots, observer=observer)
            self.parts.append(Part(rows, batch))
            self.gammas[rows] = table.gamma
            self.users_bots += [bot for bot in bots if not isinstance(bot, CompiledBot)]
        # A user's code need not be safe on several threads.
        self._threads = ThreadPoolExecutor(threads) if threads > 1 and not self.users_bots else None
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
        learner = settings.features, settings.actions, settings.gamma, settings.threads
        return cls(settings.rules, settings.tables, settings.games, opponents, shaping, *learner)

    def reset(self) -> Array:
        seed, raw = check_seed(self._next_seed), self._new_features()
        for at, part in enumerate(self.parts):
            part.batch.reset(int(fold_in(seed, at)))
            self._observe(part, raw)
        return raw

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        began = time.perf_counter()
        actions = self.game_actions[np.arange(self.num_envs), self._actions]
        rewards, done = np.empty(self.num_envs, np.float32), np.zeros(self.num_envs, np.bool_)
        before, raw = self._potentials, self._new_features()

        def step(part: Part) -> None:
            rows, loss = part.rows, undiscounted(part.batch.rules)
            rewards[rows], results = part.batch.step(actions[rows])
            done[rows][results["row"]] = True
            rewards[rows] += ~done[rows] * (1 - self.gammas[rows]) * loss
            self._observe(part, raw)

        if self._threads:
            list(self._threads.map(step, reversed(self.parts)))
        else:
            list(map(step, self.parts))
        rewards += self.gammas * self._potentials * ~done - before
        self.seconds += time.perf_counter() - began
        return raw, rewards, done, self._infos

    @property
    def game_actions(self) -> Array:
        """Games by choices: the game's action that each stands for."""
        return self._features["actions"]

    def action_masks(self) -> Array:
        return self._features["allowed"].astype(np.bool_)

    def add_teacher(self, teacher: Any) -> None:
        """Before the first `reset`."""
        self._threads = None  # the teacher may be a user's code
        self._teachers = [agents.load(teacher, batch.rules) for _, batch in self.parts]
        for (_, batch), bot in zip(self.parts, self._teachers, strict=True):
            batch.observer = TeacherObserver(bot, batch.observer.settings["actions"])

    def teachers_choices(self) -> Array:
        """Games by choices: those that stand for what the teacher would do."""
        actions = [
            bot.decide(batch.states, every_seat(batch.size), batch.bot_seeds)
            for (_, batch), bot in zip(self.parts, self._teachers, strict=True)
        ]
        return self.game_actions == np.concatenate(actions)[:, None]

    def _new_features(self) -> Array:
        """New arrays, since the learner keeps the last."""
        raw = np.empty((self.num_envs, self.features.itemsize), np.int8)
        self._features, self._potentials = raw.view(self.features)[:, 0], self._potentials.copy()
        return raw

    def _observe(self, part: Part, raw: Array) -> None:
        raw[part.rows] = 0
        part.batch.states.read(self._encode, self._pruned, self._features[part.rows])
        if self._shaping:
            self._potentials[part.rows] = potentials(part.batch)


def undiscounted(rules: Rules) -> float:
    """The return that the discount leaves as it is: a loss, which is then not worth putting off."""
    return -1 / (rules.num_players - 1) if rules.reward == "win" else 0.0


def _parts(tables: Sequence[Table], games: int) -> Iterator[tuple[Table, slice]]:
    first = 0
    for table, count in Counter(itertools.islice(itertools.cycle(tables), games)).items():
        for rows in np.array_split(first + np.arange(count), -(-count // MOST_PART)):
            yield table, slice(int(rows[0]), int(rows[-1]) + 1)
        first += count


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

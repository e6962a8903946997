"""PettingZoo's Parallel interface to any game."""

import copy
import functools
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, Self, TypeAlias

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from cardtable.actions import ActionSpace
from cardtable.compiler import Array, kernel
from cardtable.core.game import GameSpec, Outcome
from cardtable.core.options import FLAG
from cardtable.core.state import PASS, is_over
from cardtable.core.text import short_repr
from cardtable.envs.aec import CardEnv
from cardtable.envs.seat import Seat
from cardtable.layout import fill
from cardtable.pickling import Pickled
from cardtable.records import GameRecord

_INT8 = np.dtype(np.int8)

Observations: TypeAlias = dict[str, dict[str, Array]]
Infos: TypeAlias = dict[str, dict[str, Any]]


class ParallelCardEnv(
    Pickled,
    ParallelEnv,
    kind="parallel",
    rebuilds="aec_env skip_forced rules action_names layout _observer _nobody _parts _size",
):
    """The game of a `CardEnv`, in which every player seems to act at every step.

    A player who is not asked has a mask of `pass` alone, and its action is ignored. With
    `skip_forced`, a step plays on until the mask has a choice.
    """

    def __init__(self, env: CardEnv, skip_forced: bool = False) -> None:
        self.aec_env, self._observer = env, env.observer
        self.skip_forced = FLAG("skip_forced", skip_forced)
        if self.skip_forced:
            self._observer.check_skipping()
        self.metadata = {**env.metadata, "is_parallelizable": True}
        self.rules, self.action_names, self.layout = env.rules, env.action_names, env.layout
        self.possible_agents = list(env.possible_agents)
        self.agents: list[str] = []
        self._nobody = dict.fromkeys(self.possible_agents, False)
        # Where each agent's three arrays lie in what `_observe_all` writes.
        sizes = [env.layout.size, env.layout.size, len(env.action_names)] * env.max_num_agents
        parts = map(slice, accumulate(sizes, initial=0), accumulate(sizes))
        self._parts = list(zip(self.possible_agents, parts, parts, parts, strict=True))
        self._size = sum(sizes)

    def as_data(self) -> dict[str, Any]:
        return {"env": self.aec_env, "skip_forced": self.skip_forced}

    @classmethod
    def from_data(cls, env: CardEnv, skip_forced: bool) -> Self:
        parallel = cls.__new__(cls)
        ParallelCardEnv.__init__(parallel, env, skip_forced)
        return parallel

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Deals a game. `options={"deck": [...]}` stacks the deck; other keys mean nothing."""
        self.aec_env.reset(seed, options)
        self.agents = list(self.possible_agents)
        return self._observe()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        env = self.aec_env
        if not self.agents:
            raise RuntimeError("no game is going on: call reset() to deal one")
        try:
            action = actions[env.agent_selection]
        except (KeyError, IndexError, TypeError):
            raise ValueError(
                f"actions must be a dict with an action for {env.agent_selection}, who is asked, "
                f"not {short_repr(actions)}"
            ) from None
        env.step(action)
        rewards = env.rewards.copy()
        if self.skip_forced:
            for agent, paid in zip(self.possible_agents, env.skip_forced(), strict=True):
                rewards[agent] += paid
        terminations, truncations = self._nobody.copy(), self._nobody.copy()
        if env.outcome is not None:
            terminations, self.agents = dict.fromkeys(self.agents, True), []
        observations, infos = self._observe()
        return observations, rewards, terminations, truncations, infos

    def _observe(self) -> tuple[Observations, Infos]:
        env = self.aec_env
        asked = env.agent_selection if self.agents else None
        infos = {}
        for agent, info in env.infos.items():
            infos[agent] = {"asked": agent == asked, "illegal_actions": info["illegal_actions"]}
        if not self._observer.is_default:
            return self._observe_by_settings(asked), infos
        states, packed = env.states, np.empty(self._size, _INT8)
        with states.lock:
            _observe_all(env.game)(states.games, self.rules.setup, packed)
        observations = {}
        for agent, observation, observation_mask, action_mask in self._parts:
            observations[agent] = {
                "observation": packed[observation],
                "observation_mask": packed[observation_mask],
                "action_mask": packed[action_mask],
            }
        return observations, infos

    def _observe_by_settings(self, asked: str | None) -> Observations:
        states, observer, agents = self.aec_env.states, self._observer, self.possible_agents
        seen, hidden = observer.observe_every_seat(states)
        masks = np.zeros((len(agents), len(self.action_names)), np.int8)
        masks[:, PASS] = 1
        if asked is not None:
            masks[agents.index(asked)] = observer.action_masks(states)[0]
        return {
            agent: {
                "observation": seen[at],
                "observation_mask": hidden[at],
                "action_mask": masks[at],
            }
            for at, agent in enumerate(agents)
        }

    def clone(self) -> Self:
        """A copy of the game as it stands. Its spaces are new, so they are not seeded."""
        twin = copy.copy(self)
        twin.aec_env, twin.agents = self.aec_env.clone(), list(self.agents)
        return twin

    # The rest is the game's own environment's.

    @property
    def action_spaces(self) -> dict[str, ActionSpace]:
        return self.aec_env.action_spaces

    @property
    def observation_spaces(self) -> dict[str, spaces.Dict]:
        return self.aec_env.observation_spaces

    @property
    def state_space(self) -> spaces.Box:
        return self.aec_env.state_space

    @property
    def render_mode(self) -> str | None:
        return self.aec_env.render_mode

    @property
    def outcome(self) -> Outcome | None:
        return self.aec_env.outcome

    def action_space(self, agent: str) -> ActionSpace:
        return self.aec_env.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.aec_env.observation_spaces[agent]

    def state(self) -> Array:
        """The observation of `player_0` with nothing hidden, for a central critic."""
        return self.aec_env.state()

    def seat(self, agent: str, players: Sequence[str] | None = None) -> Seat:
        return self.aec_env.seat(agent, players)

    def record(self, players: Sequence[str] | None = None) -> GameRecord:
        return self.aec_env.record(players)

    def render(self) -> Any:
        return self.aec_env.render()


@functools.cache
def _observe_all(game: GameSpec) -> Any:
    engine: Any = game.engine

    @kernel(engine)
    def observe_all(states: Array, setups: Array, out: Array) -> None:
        """Writes each seat's observation, observation mask and action mask, end to end."""
        state, setup = states[0], setups[0]
        size, stride = int(setup.observation_size), len(out) // setup.players
        fill(out, 0)
        for seat in range(setup.players):
            own = out[seat * stride : (seat + 1) * stride]
            engine.observe(state, setup, seat, False, own)
            fill(own[size : 2 * size], 1)
            engine.mask_hidden(state, setup, seat, own[size:])
            if seat == state.asked and not is_over(state):
                engine.mark_legal(state, setup, own[2 * size :])
            else:
                own[2 * size + PASS] = 1

    return observe_all

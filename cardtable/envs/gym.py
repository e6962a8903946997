"""Gymnasium's two interfaces, for one learner."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cardtable.compiler import Array
from cardtable.core.actions import check_action
from cardtable.core.game import Rules
from cardtable.core.options import OneOf
from cardtable.core.rng import check_seed
from cardtable.envs.single_agent import SingleAgentBatch, results
from cardtable.envs.spaces import ActionSpace

_METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 1}


def learner_spaces(rules: Rules) -> tuple[spaces.Box, ActionSpace]:
    return spaces.Box(*rules.layout.bounds(), dtype=np.int8), ActionSpace(len(rules.action_names))


def check_render_mode(render_mode: str | None) -> str | None:
    return OneOf(None, *_METADATA["render_modes"])("render_mode", render_mode)


def render_game(learners: SingleAgentBatch, row: int, render_mode: str | None) -> Any:
    """One game, as its learner knows it."""
    game = learners.rules.game.env.resume(learners.states.select(row), 0)
    game.render_mode, game.render_view = render_mode, game.possible_agents[learners.seats[row]]
    return game.render()


class LearnerEnv(gymnasium.Env[Array, Any]):
    """One game. `info` has the learner's `seat`, and at the end its `win_share` and `score`."""

    metadata = _METADATA

    def __init__(self, learners: SingleAgentBatch, render_mode: str | None = None) -> None:
        self.learners, self.rules = learners, learners.rules
        self.action_names, self.layout = self.rules.action_names, self.rules.layout
        self.observation_space, self.action_space = learner_spaces(self.rules)
        self.render_mode = check_render_mode(render_mode)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        self.learners.reset(seed, (options or {}).get("deck"))
        super().reset(seed=None if seed is None else check_seed(seed))
        return self._show()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        actions = [check_action(self.rules, action)]
        rewards, finished = self.learners.step(actions, deal_again=False)
        observation, info = self._show()
        if len(finished.rows):
            info |= {name: values[0].item() for name, values in results(finished).items()}
        return observation, float(rewards[0]), len(finished.rows) > 0, False, info

    def action_masks(self) -> Array:
        return self.learners.action_masks()[0]

    def render(self) -> Any:
        return render_game(self.learners, 0, self.render_mode)

    def _show(self) -> tuple[Array, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        return self.learners.observations()[0], {"seat": int(self.learners.seats[0])}


class LearnerVectorEnv(VectorEnv[Array, Array, Array]):
    """Many games. One that ends is dealt again in the same step: see `info["final_obs"]`."""

    def __init__(self, learners: SingleAgentBatch, render_mode: str | None = None) -> None:
        self.metadata = {**_METADATA, "autoreset_mode": AutoresetMode.SAME_STEP}
        self.learners, self.rules, self.num_envs = learners, learners.rules, learners.size
        self.action_names, self.layout = self.rules.action_names, self.rules.layout
        self.single_observation_space, self.single_action_space = learner_spaces(self.rules)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.render_mode = check_render_mode(render_mode)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if "reset_mask" in (options or {}):
            raise ValueError("reset_mask is not supported: games that end are dealt again at once")
        self.learners.reset(seed, (options or {}).get("deck"))
        super().reset(seed=None if seed is None else check_seed(seed))
        return self.learners.observations(), self._info()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        rewards, finished = self.learners.step(actions)
        done, info = np.zeros(self.num_envs, np.bool_), self._info()
        done[finished.rows] = True
        if len(finished.rows):
            last = np.full(self.num_envs, None, object)
            for row, seen in zip(
                finished.rows, finished.states.observations(finished.seats), strict=True
            ):
                last[row] = seen
            final: dict[str, Array] = {}
            for name, values in results(finished).items():
                final[name], final[f"_{name}"] = np.zeros_like(values, shape=len(done)), done.copy()
                final[name][finished.rows] = values
            info |= {"final_obs": last, "final_info": final}
            info |= {"_final_obs": done.copy(), "_final_info": done.copy()}
        return self.learners.observations(), rewards, done, np.zeros_like(done), info

    def action_masks(self) -> Array:
        return self.learners.action_masks()

    def render(self) -> tuple[Any, ...]:
        rows = range(self.num_envs)
        return tuple(render_game(self.learners, row, self.render_mode) for row in rows)

    def _info(self) -> dict[str, Any]:
        return {"seat": self.learners.seats.copy(), "_seat": np.ones(self.num_envs, np.bool_)}

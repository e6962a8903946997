"""A Stable-Baselines3 `VecEnv` for one learner. Importing this imports torch."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from cardtable.compiler import Array
from cardtable.core.rng import check_seed
from cardtable.envs.gym import check_render_mode, learner_spaces, render_game
from cardtable.envs.single_agent import SingleAgentBatch, results


class MaskedVecEnv(VecEnv):
    """A `VecEnv` that is one object, not a list of environments, and has action masks."""

    render_mode: str | None = None
    _next_seed: int | None = None

    @abstractmethod
    def action_masks(self) -> Array: ...

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._next_seed = check_seed(seed)
        return [self._next_seed] * self.num_envs

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def close(self) -> None:
        """There is nothing to release."""

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        """Calls a method that returns a row for each game, such as `action_masks`."""
        rows = getattr(self, method_name)(*args, **kwargs)
        return list(rows) if indices is None else [rows[at] for at in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * len(list(self._get_indices(indices)))


class LearnerVecEnv(MaskedVecEnv):
    """The `info` of a game that ends has `win_share`, `score` and `terminal_observation`."""

    def __init__(self, learners: SingleAgentBatch, render_mode: str | None = None) -> None:
        self.learners, self.rules = learners, learners.rules
        self.render_mode = check_render_mode(render_mode)
        super().__init__(learners.size, *learner_spaces(learners.rules))

    def reset(self) -> Array:
        self.learners.reset(self._next_seed)
        self._next_seed = None
        return self.learners.observations()

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        rewards, finished = self.learners.step(self._actions)
        done = np.zeros(self.num_envs, np.bool_)
        done[finished.rows] = True
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        told = results(finished)
        told["terminal_observation"] = finished.states.observations(finished.seats)
        for at, row in enumerate(finished.rows):
            infos[row] = {name: values[at] for name, values in told.items()}
        return self.learners.observations(), rewards, done, infos

    def action_masks(self) -> Array:
        return self.learners.action_masks()

    def get_images(self) -> list[Any]:
        return [render_game(self.learners, row, "rgb_array") for row in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        """The first game."""
        return render_game(self.learners, 0, mode or self.render_mode)

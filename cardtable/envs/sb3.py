"""A Stable-Baselines3 `VecEnv` for one learner. Importing this imports torch."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from cardtable.compiler import Array
from cardtable.core.checks import deck_in
from cardtable.core.players import MAX_PLAYERS
from cardtable.core.rng import check_seed
from cardtable.envs.rows import OverLearners, Rows, check_render_mode, render_game
from cardtable.envs.single_agent import SingleAgentBatch
from cardtable.envs.spaces import learner_spaces

# By seat. To copy a dict is quicker than to build it.
_INFOS = np.array([{"seat": seat, "TimeLimit.truncated": False} for seat in range(MAX_PLAYERS)])


class MaskedVecEnv(VecEnv):
    """A `VecEnv` that is one object, not a list of environments, and has action masks."""

    render_mode: str | None = None
    _next_seed: Any = None

    @abstractmethod
    def action_masks(self) -> Array: ...

    def seed(self, seed: Any = None) -> Sequence[int | None]:
        """For the next `reset`: one seed for all the games, or a list with one for each."""
        if isinstance(seed, list | tuple):
            self._next_seed = [check_seed(own) for own in seed]
            return list(self._next_seed)
        self._next_seed = check_seed(seed)
        return [self._next_seed] * self.num_envs

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def close(self) -> None:
        """There is nothing to release."""

    def has_attr(self, attr_name: str) -> bool:
        return hasattr(self._rows[0], attr_name)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(row, attr_name) for row in self._chosen(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        for target in self._chosen(indices) + [self] * (indices is None):
            setattr(target, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        if method_name == "action_masks":  # once for all, since a trainer asks at every step
            masks = self.action_masks()
            return list(masks if indices is None else masks[list(self._get_indices(indices))])
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * len(list(self._get_indices(indices)))

    @cached_property
    def _rows(self) -> Rows:
        return Rows(self)

    def _chosen(self, indices: Any) -> list[Any]:
        return [self._rows[row] for row in self._get_indices(indices)]


class LearnerVecEnv(OverLearners, MaskedVecEnv, kind="sb3", rebuilds="_began"):
    """Behaves as a `DummyVecEnv` over `LearnerEnv` does, and logs episodes as a `Monitor` does."""

    def __init__(self, learners: SingleAgentBatch, render_mode: str | None = None) -> None:
        self._adopt(learners)
        self.render_mode = check_render_mode(render_mode)
        super().__init__(learners.size, *learner_spaces(learners.observer))

    def _adopt(self, learners: SingleAgentBatch) -> None:
        super()._adopt(learners)
        self._began = time.time()

    def reset(self) -> Array:
        if len(self._options) != self.num_envs:
            raise ValueError(f"options must be one dict, or {self.num_envs}: one for each game")
        decks = {row: deck_in(options) for row, options in enumerate(self._options)}
        self.learners.reset(self._next_seed, {row: d for row, d in decks.items() if d is not None})
        self._next_seed = None
        self._reset_options()
        self.reset_infos = [{"seat": seat} for seat in self.learners.seats.tolist()]
        return self._show()

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        learners = self.learners
        infos = list(map(dict.copy, _INFOS[learners.seats].tolist()))
        rewards, results = learners.step(self._actions, deal_again=False)
        done = learners.ended.copy()
        if len(results):
            self._tell_ends(results, infos)
            learners.deal_again(rows := results["row"])
            for row, seat in zip(rows.tolist(), learners.seats[rows].tolist(), strict=True):
                self.reset_infos[row] = {"seat": seat}
        return self._show(), rewards, done, infos

    def _tell_ends(self, results: Array, infos: list[dict[str, Any]]) -> None:
        seconds = round(time.time() - self._began, 6)
        last = self.learners.observations(results["row"])
        for result, seen in zip(results.tolist(), last, strict=True):
            row, is_over, share, score, paid, steps = result
            infos[row] = {
                "seat": infos[row]["seat"],
                "TimeLimit.truncated": not is_over,
                "win_share": share,
                "score": score,
                "is_success": self._success(share),
                "terminal_observation": seen,
                "episode": {"r": paid, "l": steps, "t": seconds},
            }

    def action_masks(self) -> Array:
        return self.learners.action_masks()

    def get_images(self) -> list[Any]:
        return [render_game(self.learners, row, "rgb_array") for row in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        """The first game. `get_images` has them all, which side by side would be too large."""
        return render_game(self.learners, 0, mode or self.render_mode)

    def _show(self) -> Array:
        if self.render_mode == "human":
            self.env_method("render")
        return self.learners.observations()

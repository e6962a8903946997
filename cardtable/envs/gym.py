"""Gymnasium's two interfaces, for one learner."""

import copy
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cardtable.compiler import Array
from cardtable.core.actions import check_action
from cardtable.core.checks import deck_in
from cardtable.core.rng import check_seed
from cardtable.core.text import short_repr
from cardtable.envs.rows import METADATA, OverLearners, check_render_mode, render_game
from cardtable.envs.single_agent import SingleAgentBatch
from cardtable.envs.spaces import learner_spaces

# The keys of `info` for an episode that has ended, and their fields of its result.
_TOLD = {"win_share": "win_share", "score": "score", "is_success": "win_share"}


class _Unfinished(dict[str, Any]):
    """The `info` of a game that goes on. A wrapper that cuts it short may ask how it ended."""

    ending: dict[str, Any]

    def __missing__(self, key: str) -> Any:
        return self.ending[key]

    def copy(self) -> "_Unfinished":
        return copy.copy(self)


class LearnerEnv(OverLearners, gymnasium.Env[Array, Any], kind="gym"):
    """One game. `info` has the learner's `seat`, and at the end its `win_share` and `score`."""

    metadata = METADATA

    def __init__(self, learners: SingleAgentBatch, render_mode: str | None = None) -> None:
        self._adopt(learners)
        self.observation_space, self.action_space = learner_spaces(learners.observer)
        self.render_mode = check_render_mode(render_mode)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        seed = None if seed is None else check_seed(seed)
        self.learners.reset(seed, deck_in(options))
        super().reset(seed=seed)
        return self._show()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        actions = [check_action(self.rules, action)]
        if self.learners.ended[0]:
            raise RuntimeError("the game is over: call reset() to deal another")
        rewards, results = self.learners.step(actions, deal_again=False)
        observation, info = self._show()
        if len(results):
            info |= {name: results[field].item() for name, field in _TOLD.items()}
            info["is_success"] = self._success(info["win_share"])
        else:
            info, scores = _Unfinished(info), self.learners.states.games["scores"]
            info.ending = dict.fromkeys(_TOLD, 0.0) | {"score": scores.item(0, info["seat"])}
        terminated, truncated = bool(results["is_over"].any()), self.learners.truncated.item()
        return observation, float(rewards[0]), terminated, truncated, info

    def action_masks(self) -> Array:
        return self.learners.action_masks()[0]

    def render(self) -> Any:
        return render_game(self.learners, 0, self.render_mode)

    def _show(self) -> tuple[Array, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        return self.learners.observations()[0], {"seat": int(self.learners.seats[0])}


class LearnerVectorEnv(OverLearners, VectorEnv[Array, Array, Array], kind="vector"):
    """Many games, which behave as a `SyncVectorEnv` over `LearnerEnv` does."""

    def __init__(
        self,
        learners: SingleAgentBatch,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        self.metadata = {**METADATA, "autoreset_mode": _autoreset_mode(autoreset_mode)}
        self._adopt(learners)
        self.num_envs = learners.size
        single_spaces = learner_spaces(learners.observer)
        self.single_observation_space, self.single_action_space = single_spaces
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.render_mode = check_render_mode(render_mode)

    @property
    def autoreset_mode(self) -> AutoresetMode:
        return self.metadata["autoreset_mode"]

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """`seed` is one for all, or a list. `options` may hold a `deck` and a `reset_mask`."""
        deck, everyone = deck_in(options), np.ones(self.num_envs, np.bool_)
        chosen = np.array((options or {}).get("reset_mask", everyone))
        if chosen.shape != everyone.shape or chosen.dtype != np.bool_ or not chosen.any():
            raise ValueError(
                f"reset_mask must be {self.num_envs} booleans, one or more of them true"
            )
        self.learners.reset(seed, deck, np.flatnonzero(chosen))
        super().reset(seed=check_seed(seed) if isinstance(seed, int | np.integer) else None)
        return self._show(), {"seat": self.learners.seats * chosen, "_seat": chosen}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        learners, mode = self.learners, self.autoreset_mode
        waiting = np.flatnonzero(learners.ended)
        if len(waiting) and mode is AutoresetMode.DISABLED:
            raise RuntimeError(f"game {waiting[0]} has ended: reset it, with the option reset_mask")
        rewards, results = learners.step(actions, deal_again=False)
        learners.deal_again(waiting)
        terminated, truncated = learners.states.over, learners.truncated
        info = self._told(results)
        if mode is AutoresetMode.SAME_STEP and len(rows := results["row"]):
            ended, last = learners.ended.copy(), np.full(self.num_envs, None, object)
            for row, observation in zip(rows, learners.observations(rows), strict=True):
                last[row] = observation
            info = {"final_info": {"seat": learners.seats * ended, "_seat": ended.copy(), **info}}
            info |= {"final_obs": last, "_final_obs": ended.copy(), "_final_info": ended}
            learners.deal_again(rows)
        info |= {"seat": learners.seats.copy(), "_seat": np.ones(self.num_envs, np.bool_)}
        return self._show(), rewards, terminated, truncated, info

    def action_masks(self) -> Array:
        return self.learners.action_masks()

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each game, the result of a method, or the value of an attribute."""
        if name == "action_masks":
            return tuple(self.action_masks())
        found = (getattr(self._rows[row], name) for row in range(self.num_envs))
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise ValueError(
                f"values must be one for each of {self.num_envs} games, not {len(each)}"
            )
        for row, value in enumerate(each):
            setattr(self._rows[row], name, value)

    def _told(self, results: Array) -> dict[str, Any]:
        info = {}
        for name, field in _TOLD.items() if len(results) else ():
            info[name] = np.zeros(self.num_envs, results[field].dtype)
            info[name][results["row"]] = results[field]
            info[f"_{name}"] = self.learners.ended.copy()
        return info

    def _show(self) -> Array:
        if self.render_mode == "human":
            self.render()
        return self.learners.observations()


def _autoreset_mode(given: Any) -> AutoresetMode:
    try:
        return AutoresetMode(given)
    except ValueError:
        modes = ", ".join(repr(mode.value) for mode in AutoresetMode)
        raise ValueError(
            f"autoreset_mode must be one of {modes}, not {short_repr(given)}"
        ) from None

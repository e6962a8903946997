"""A MaskablePPO as the function of a `Policy`."""

import copy
import sys
from typing import Any

import numpy as np

from cardtable.actions import ActionSpace
from cardtable.compiler import Array
from cardtable.core.observer import Observer
from cardtable.core.registry import find
from cardtable.core.text import short_repr


def is_model(bot: Any) -> bool:
    """Whether it is any of Stable-Baselines3's algorithms."""
    base = sys.modules.get("stable_baselines3.common.base_class")
    return base is not None and isinstance(bot, base.BaseAlgorithm)


def settings_of(model: Any, given: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `Policy` that its latest environment tells, under those that are given."""
    told = _latest_environment(model)
    settings = dict(told.get("settings") or {})
    if not settings and isinstance(model.action_space, ActionSpace):  # saved by the first release
        is_raw = model.observation_space.dtype == np.int8
        settings = {"observation": "raw", "actions": "legal"} if is_raw else {}
    if told.get("game"):
        rules = find(told["game"]).rules(**told["options"])
        space, bounds = model.observation_space, Observer(rules, **settings).layout.bounds()
        if "observation" not in given and not np.array_equal((space.low, space.high), bounds):
            raise ValueError(
                "this model's observations are not its environment's own. If a wrapper changed "
                "them, give agents.Policy a function that does the same, and then calls predict; "
                "if only the space was replaced, give from_sb3 observation="
            )
        settings["rules"] = rules
    return settings | given


def _latest_environment(model: Any) -> dict[str, Any]:
    """A model keeps, and saves, the spaces of its first, whatever `set_env` or `load` gives it."""
    if env := model.get_env():
        return vars(env.action_space)
    successes = model.ep_success_buffer or [None]
    return getattr(successes[-1], "env", None) or vars(model.action_space)


class MaskableActor:
    """A copy of the model's policy, on the processor, and of its `VecNormalize`."""

    __name__ = "MaskablePPO"

    def __init__(self, model: Any, deterministic: bool) -> None:
        maskable = sys.modules.get("sb3_contrib.common.maskable.policies")
        policy: Any = getattr(model, "policy", None)
        if maskable is None or not isinstance(policy, maskable.MaskableActorCriticPolicy):
            what = f"a {type(model).__name__}" if is_model(model) else short_repr(model)
            raise ValueError(
                f"from_sb3 takes a MaskablePPO, not {what}: for any other network, give "
                "agents.Policy a function of observations and masks"
            )
        if len(model.observation_space.shape or ()) != 1:
            raise ValueError(f"from_sb3 needs flat observations, not {model.observation_space}")
        # The last distribution that it made holds gradients, and so cannot be copied.
        left_out = policy.optimizer, getattr(policy.action_dist, "distribution", None)
        self._policy = copy.deepcopy(policy, dict.fromkeys(map(id, left_out))).cpu()
        self._policy.set_training_mode(False)
        self._deterministic, self._scaling = deterministic, _scaling_of(model)
        self.observation_size = model.observation_space.shape[-1]

    def __call__(self, observations: Array, masks: Array) -> Array:
        import torch

        if self._scaling is not None:
            mean, spread, limit = self._scaling
            observations = np.clip((observations - mean) / spread, -limit, limit).astype(np.float32)
        with torch.no_grad():
            choice = self._policy.get_distribution(torch.as_tensor(observations), masks)
        if self._deterministic:
            return np.eye(masks.shape[1], dtype=np.float32)[choice.mode().numpy()]
        return choice.distribution.probs.numpy()


def _scaling_of(model: Any) -> tuple[Array, Array, float] | None:
    """`save` leaves a `VecNormalize` out, and only the model's last observations tell of one."""
    normaliser, space = model.get_vec_normalize_env(), model.observation_space
    last, had_one = model._last_obs, model._last_original_obs is not None
    if normaliser is None:
        is_lost = had_one and (last is None or ((last < space.low) | (last > space.high)).any())
    else:
        is_lost = had_one and normaliser.norm_obs and normaliser.obs_rms.count < 1
    if is_lost:
        raise ValueError(
            "this model learnt under VecNormalize, and has lost its statistics: load it by "
            "MaskablePPO.load(path, env=VecNormalize.load(statistics, env))"
        )
    if normaliser is None or not normaliser.norm_obs:
        return None
    seen = normaliser.obs_rms
    return seen.mean.copy(), np.sqrt(seen.var + normaliser.epsilon), normaliser.clip_obs

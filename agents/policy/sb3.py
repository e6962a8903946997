"""A MaskablePPO as the function of a `Policy`."""

from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.text import short_repr


def settings_of(model: Any) -> dict[str, Any]:
    """Our spaces carry them, and a model keeps its spaces, through `save` and `load` too."""
    first_release = {"observation": "raw", "actions": "legal"}
    is_raw = model.observation_space.dtype == np.int8
    return getattr(model.action_space, "settings", None) or (first_release if is_raw else {})


class MaskableActor:
    __name__ = "MaskablePPO"

    def __init__(self, model: Any, deterministic: bool) -> None:
        if not hasattr(getattr(model, "policy", None), "get_distribution") or not any(
            "maskable" in kind.__module__ for kind in type(model.policy).__mro__
        ):
            raise ValueError(f"from_sb3 takes a MaskablePPO, not {short_repr(model)}")
        policy = model.policy
        # Built anew, since the last distribution that it made cannot be copied.
        self._policy = type(policy)(**policy._get_constructor_parameters())
        self._policy.load_state_dict(policy.state_dict())
        self._policy.set_training_mode(False)
        self._policy.optimizer = None
        self._deterministic = deterministic
        self.observation_size = model.observation_space.shape[-1]
        normaliser = model.get_vec_normalize_env()
        self._scaling = None
        if normaliser is not None and normaliser.norm_obs:
            seen = normaliser.obs_rms
            spread = np.sqrt(seen.var + normaliser.epsilon)
            self._scaling = seen.mean.copy(), spread, normaliser.clip_obs

    def __call__(self, observations: Array, masks: Array) -> Array:
        import torch

        if self._scaling is not None:
            mean, spread, limit = self._scaling
            scaled = np.clip((observations - mean) / spread, -limit, limit)
            observations = scaled.astype(np.float32)
        policy = self._policy
        with torch.no_grad():
            features = policy.extract_features(
                torch.as_tensor(observations), policy.pi_features_extractor
            )
            logits = policy.action_net(policy.mlp_extractor.forward_actor(features))
            logits = logits.masked_fill(~torch.as_tensor(masks), -torch.inf)
        if self._deterministic:
            return np.eye(masks.shape[1], dtype=np.float32)[logits.argmax(1).numpy()]
        return logits.softmax(1).numpy()

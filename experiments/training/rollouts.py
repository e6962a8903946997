"""The decisions of one rollout, kept for the update."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from torch import Tensor

from cardtable.compiler import Array


class Minibatch(NamedTuple):
    features: Tensor
    choices: Tensor
    log_chances: Tensor  # under the policy that chose
    advantages: Tensor
    returns: Tensor


class Rollouts(MaskableRolloutBuffer):
    """Keeps the features, which are large and hold the masks, on the device that learns."""

    def __init__(self, steps: int, space: spaces.Box, *args: Any, **kwargs: Any) -> None:
        super().__init__(steps, spaces.Box(0, 0, (0,)), *args, **kwargs)
        shape = steps, self.n_envs, *space.shape
        self.features = torch.empty(shape, dtype=torch.int8, device=self.device)

    def add(self, features: Array, *args: Any, action_masks: Any = None) -> None:  # type: ignore[override]
        self.features[self.pos] = torch.from_numpy(features)
        super().add(features[:, :0], *args)

    def minibatches(self, size: int, top_share: float = 1.0) -> Iterator[Minibatch]:
        """Equal parts of about `size`, from the share of the decisions with the top advantages.

        The odd few are dropped. A short last part would take a whole step on noise, and one of a
        single decision has no spread by which to normalise its advantage.
        """
        count = max(2, round(top_share * self.advantages.size))
        rows = np.random.permutation(self.advantages.size)
        if count < len(rows):
            is_top = np.argpartition(-abs(self.advantages.ravel()[rows]), count)[:count]
            rows = rows[np.sort(is_top)]
        parts = max(1, min(round(count / size), count // 2))
        numbers = self.actions.astype(np.int64), self.log_probs, self.advantages, self.returns
        columns = [self.features.flatten(0, 1), *(self.to_torch(n.ravel()) for n in numbers)]
        for part in self.to_torch(rows[: count - count % parts]).view(parts, -1):
            yield Minibatch(*(column.index_select(0, part) for column in columns))

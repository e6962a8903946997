"""The decisions of one rollout, kept for the update."""

from collections.abc import Iterator, Sequence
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
    branches: list[Tensor]  # the columns of `Vine.harvest`, if there is one


class Rollouts(MaskableRolloutBuffer):
    """Keeps the features, which are large and hold the masks, on the device that learns."""

    def __init__(self, steps: int, space: spaces.Box, *args: Any, **kwargs: Any) -> None:
        super().__init__(steps, spaces.Box(0, 0, (0,)), *args, **kwargs)
        shape = steps, self.n_envs, *space.shape
        self.features = torch.empty(shape, dtype=torch.int8, device=self.device)

    def add(self, features: Array, *args: Any, action_masks: Any = None) -> None:  # type: ignore[override]
        self.features[self.pos] = torch.from_numpy(features)
        super().add(features[:, :0], *args)

    def minibatches(self, size: int, branches: Sequence[Array] = ()) -> Iterator[Minibatch]:
        """Equal parts of about `size` decisions.

        The odd few are dropped. A short last part would take a whole step on noise, and one of a
        single decision has no spread by which to normalise its advantage.
        """
        count = self.advantages.size
        parts = max(1, min(round(count / size), count // 2))
        rows = np.random.permutation(count)[: count - count % parts]
        numbers = self.actions.astype(np.int64), self.log_probs, self.advantages, self.returns
        columns = [self.features.flatten(0, 1), *(self.to_torch(n.ravel()) for n in numbers)]
        branch_columns = list(map(self.to_torch, branches))
        for part in self.to_torch(rows).view(parts, -1):
            yield Minibatch._make([*_select(columns, part), _select(branch_columns, part)])


def _select(columns: list[Tensor], rows: Tensor) -> list[Tensor]:
    return [column.index_select(0, rows) for column in columns]

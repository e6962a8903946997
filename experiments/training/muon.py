"""The optimiser: Muon for the matrices of the hidden layers, and Adam for the rest.

`torch.optim.Muon` takes matrices only, and multiplies in bfloat16, which most processors lack.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
DECAY = 0.05  # of a matrix, times the learning rate
LEAST_WIDTH = 16  # narrower matrices are output layers
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


class Muon(torch.optim.Adam):
    def __init__(self, parameters: Iterable[nn.Parameter], learning_rate: float) -> None:
        matrices: list[nn.Parameter] = []
        rest: list[nn.Parameter] = []
        for parameter in parameters:
            is_hidden = parameter.ndim == 2 and min(parameter.shape) >= LEAST_WIDTH
            (matrices if is_hidden else rest).append(parameter)
        super().__init__([{"params": rest}, {"params": matrices}], learning_rate, fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[1]
        for matrix in group["params"]:
            gradient, matrix.grad = matrix.grad, None  # so Adam leaves it alone
            if gradient is not None:
                mean = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                direction = orthogonal(gradient.lerp(mean.lerp_(gradient, 1 - MOMENTUM), MOMENTUM))
                size = 0.2 * max(matrix.shape) ** 0.5  # that of a step of Adam
                matrix.mul_(1 - DECAY * group["lr"]).sub_(direction, alpha=size * group["lr"])
        return super().step(closure)


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values brought near to 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix

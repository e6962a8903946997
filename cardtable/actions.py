"""What a saved Stable-Baselines3 model holds of its environments. It names them here, for good."""

from typing import Any, Self

import numpy as np
from gymnasium import spaces

_MASK = np.dtype(np.int8)


class ActionSpace(spaces.Discrete):
    """`Discrete`, with the same masked samples at a fraction of the cost."""

    # What its environment plays and shows, as plain data. A trainer that saves its spaces
    # so saves these too. Models of earlier releases lack some or all.
    game: str | None = None  # its id
    options: dict[str, Any] | None = None  # `rules.options()`
    settings: dict[str, str] | None = None  # `observation`, `actions` and `memory`

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if type(mask) is np.ndarray and probability is None and mask.dtype is _MASK:
            flags = mask.tobytes()
            count = flags.count(1)
            if count and mask.ndim == 1 and count + flags.count(0) == len(flags) == int(self.n):
                if count > 1:  # to draw from one uses no chance, so this keeps the stream
                    flags = flags.replace(b"\1", b"\0", _below(count, self.np_random))
                return self.start + flags.index(1)
        return super().sample(mask, probability)


class Success(np.float64):
    """`info["is_success"]`: a share of the win, which tells in what environment it was earned.

    A model saves only the spaces of its first environment, and a `Monitor` rewrites its episodes.
    These are all that it saves of its latest.
    """

    env: dict[str, Any]  # `game`, `options` and `settings`, as on an `ActionSpace`

    def __new__(cls, share: float, env: dict[str, Any]) -> Self:
        success = super().__new__(cls, share)
        success.env = env
        return success

    def __reduce__(self) -> tuple[Any, ...]:
        return Success, (float(self), self.env)

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def _below(limit: int, generator: np.random.Generator) -> int:
    """`generator.integers(limit)`, which is Lemire's method, less its slow look at arguments."""
    source: Any = generator.bit_generator.ctypes
    while True:
        product: int = source.next_uint32(source.state_address) * limit
        if product & 0xFFFFFFFF >= 2**32 % limit:
            return product >> 32

"""The action space. Saved Stable-Baselines3 models name it here, so it cannot move."""

from typing import Any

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


def _below(limit: int, generator: np.random.Generator) -> int:
    """`generator.integers(limit)`, which is Lemire's method, less its slow look at arguments."""
    source: Any = generator.bit_generator.ctypes
    while True:
        product: int = source.next_uint32(source.state_address) * limit
        if product & 0xFFFFFFFF >= 2**32 % limit:
            return product >> 32

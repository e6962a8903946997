"""What the others' play tells of an unseen card. It is soft, since anyone may play oddly."""

import numpy as np

from cardtable.compiler import inlined
from kabooenv.engine.cards import KIND_RANK, KIND_VALUE, RED_KING

# The chance that a player keeps a drawn card, by 1 + its value.
KEEPING = np.array([1.0, 1.0, 1.0, 0.95, 0.85, 0.65, 0.6, 0.55, 0.5, 0.5, 0.45, 0.45])
ABOVE_CEILING = 0.55  # that they keep a card while they throw away a lower one
OVERLOOKED = 0.04  # that they decline to tap a card that they know to match


@inlined
def likelihood(kind: int, kept: bool, ceiling: int, passed: int) -> float:
    """How likely the play so far is, if a card with these notes is of this kind."""
    value = KIND_VALUE[kind]
    chance = KEEPING[value + 1] if kept else 1.0
    chance *= ABOVE_CEILING if value > ceiling else 1.0
    overlooked = (passed >> KIND_RANK[kind] - 1 & 1 == 1) & (kind != RED_KING)
    return chance * (OVERLOOKED if overlooked else 1.0)

"""Importing this registers each game with OpenSpiel, as `cardtable_kaboo` and so on.

It needs the extra `openspiel`.
"""

from cardtable.core.extras import require
from cardtable.core.registry import for_every_game

require("openspiel", "pyspiel")

from cardtable.openspiel.game import load_game, register, sample_state  # noqa: E402

__all__ = ["load_game", "sample_state"]

for_every_game(register)

"""Players for every game: random, heuristic, search and trained networks."""

import kabooenv  # noqa: F401
import kungfoodenv  # noqa: F401
from agents.bot import Bot
from agents.catalogue import BUILT_IN, load

__all__ = ["BUILT_IN", "Bot", "load"]

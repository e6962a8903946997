"""Players for every game: random, heuristic, search and trained networks.

Importing this also registers the one-learner environments with Gymnasium.
"""

import kabooenv
import kungfoodenv
from agents import single_agent
from agents.bot import Bot
from agents.catalogue import BUILT_IN, load
from agents.single_agent import sb3_env

__all__ = ["BUILT_IN", "Bot", "load", "sb3_env"]

single_agent.register(kabooenv.GAME)
single_agent.register(kungfoodenv.GAME)

"""Players for every game: random, heuristic, search and trained networks.

Importing this also registers the one-learner environments of all installed games with Gymnasium.
"""

from agents import description, kaboo, kungfood
from agents.bot import Bot
from agents.policy import Policy
from agents.registry import BUILT_IN, load
from agents.single_agent import sb3_env
from agents.text_bot import TextBot
from cardtable.core.registry import import_installed

__all__ = ["BUILT_IN", "Bot", "Policy", "TextBot", "load", "sb3_env"]

description.register(*kaboo.DESCRIPTIONS, *kungfood.DESCRIPTIONS)
import_installed()

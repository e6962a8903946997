"""What any card game needs: the game protocol, and the environments built on it."""

from cardtable import gym_ids
from cardtable.core.advantages import advantages

__all__ = ["advantages"]
__version__ = "0.2.0"

gym_ids.register_shipped()

"""A user's network as a bot: a function from whole batches to probabilities."""

from agents.policy.bot import PolicyBot, PolicyError
from agents.policy.policy import Policy
from agents.policy.policy import as_policy as as_policy

__all__ = ["Policy", "PolicyBot", "PolicyError"]

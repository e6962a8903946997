"""Rates a user's bots, and groups of seeds, on the leaderboard's scale: see docs/rating.md.

They play a tournament's gauntlet against the baselines, whose ratings stay fixed.
"""

from experiments.rating.results import Comparison, Rated, Ratings
from experiments.rating.run import rate

__all__ = ["Comparison", "Rated", "Ratings", "rate"]

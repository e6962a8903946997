"""Exact exploitability and equilibria, for any game that lists its deals."""

from agents.exact.best_response import Exploitability, exploitability
from agents.exact.cfr import solve

__all__ = ["Exploitability", "exploitability", "solve"]

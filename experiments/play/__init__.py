"""Single games: a person's in the terminal, or one among bots."""

from experiments.play.session import play
from experiments.play.table import watch

__all__ = ["play", "watch"]

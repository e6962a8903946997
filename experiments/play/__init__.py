"""Games in the terminal."""

from experiments.play.session import play

__all__ = ["play"]

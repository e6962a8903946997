"""Showing a recorded game: in words, as a GIF, or as a web page."""

from experiments.replay.animation import write_gif
from experiments.replay.page import write_page
from experiments.replay.telling import Excerpt, tell

__all__ = ["Excerpt", "tell", "write_gif", "write_page"]

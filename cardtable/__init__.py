"""What any card game needs: the game protocol, and the environments built on it."""

__version__ = "0.1.0"

"""The ways to play a game from Python, each a thin layer on a `StateArray`."""

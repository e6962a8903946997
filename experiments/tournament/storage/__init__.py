"""The folder of a run, and the games that it holds so far."""

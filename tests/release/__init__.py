"""Holds every later version to what release 636332d offered and saved. See README.md."""

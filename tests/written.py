"""Checked-in text that is made from the code."""

import os


def assert_written(path, text):
    """Holds a file to `text`. With REWRITE=1 in the environment, it writes the file first."""
    if os.environ.get("REWRITE") == "1":
        path.write_text(text, encoding="utf-8")
    assert path.read_text(encoding="utf-8") == text, f"run with REWRITE=1 to update {path.name}"

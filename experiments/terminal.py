"""Output for a terminal. Piped, it has no colours and no progress bars."""

import io
import sys

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

from cardtable.core.text import printable

_PIPED_WIDTH = 200


def survive_any_encoding() -> None:
    """Piped output has the system's code page on Windows. What that lacks is then spelled out."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(line: str) -> None:
    """Prints a line at once, even into a pipe."""
    print(printable(line), flush=True)


def console() -> Console:
    """Standard output. It reads no markup, so brackets in a user's text stay brackets."""
    terminal = sys.stdout.isatty()
    width = None if terminal else _PIPED_WIDTH
    return Console(markup=False, emoji=False, highlight=False, force_terminal=terminal, width=width)


def progress_bar(shown: bool = True) -> Progress:
    return Progress(
        *Progress.get_default_columns(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        disable=not (shown and sys.stderr.isatty() and sys.stdout.isatty()),
    )

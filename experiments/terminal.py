"""Output for a terminal. Piped, it has no colours and no progress bars."""

import sys

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

_PIPED_WIDTH = 200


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

"""A progress bar on standard error, for work that turns out to be long."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import Progress

_PATIENCE = 2.0  # seconds


@contextlib.contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with how much is done. Into a pipe or a file, it shows nothing."""
    console, began = Console(stderr=True), time.monotonic()
    is_watched = console.is_terminal or console.is_jupyter
    bar = Progress(console=console, transient=True, disable=not is_watched)
    task = bar.add_task(label, total=total)

    def show(done: float) -> None:
        if time.monotonic() - began > _PATIENCE:
            bar.start()
            bar.update(task, completed=done)

    try:
        yield show
    finally:
        bar.live.stop()

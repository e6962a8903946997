"""Progress on standard error, for work that turns out to be long."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import Progress

_BAR_AFTER, _LINE_EVERY = 2.0, 15.0  # seconds


@contextlib.contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with how much is done. A terminal gets a bar, and a log lines."""
    console, since = Console(stderr=True), time.monotonic()
    bar = Progress(console=console, transient=True)
    task = bar.add_task(label, total=total)

    def show(done: float) -> None:
        nonlocal since
        waited = time.monotonic() - since
        if console.is_terminal and waited > _BAR_AFTER:
            bar.start()
            bar.update(task, completed=done)
        elif waited > _LINE_EVERY:
            console.print(f"{label}: {min(max(done / total, 0), 1):.0%}")
            since += waited

    try:
        yield show
    finally:
        bar.live.stop()

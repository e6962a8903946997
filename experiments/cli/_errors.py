"""Mistakes and warnings, as one short line each on standard error."""

import sys
import traceback
from typing import Any

import click

from cardtable.core.text import printable

TRACEBACK = "--traceback"
_INTERRUPTED = 130
_LONGEST = 600
_OUR_PACKAGES = ("agents", "cardtable", "experiments", "kabooenv", "kungfoodenv")


def report(error: BaseException) -> int:
    """Says what went wrong, and returns the exit code."""
    match error:
        case click.Abort() | KeyboardInterrupt():
            _tell("interrupted")
            return _INTERRUPTED
        case click.ClickException():
            _tell(error.format_message())
            return error.exit_code
        case OSError(filename=filename, strerror=cause) if filename and cause:
            _tell(f"{filename}: {cause}")
        case MemoryError():
            _tell(f"out of memory: {error}" if str(error) else "out of memory")
        case _ if _is_our_refusal(error):
            _tell(str(error))
        case _:
            _tell(f"{type(error).__name__}: {error}", f" (add {TRACEBACK} to see where)")
    return 1


def show_warning(message: Any, *_: Any, **__: Any) -> None:
    """For `warnings.showwarning`."""
    _tell(f"warning: {message}")


def _is_our_refusal(error: BaseException) -> bool:
    """Whether a `raise` of ours made it. What a library or a user's bot raises may be a bug."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    statement = traceback.extract_tb(error.__traceback__)[-1].line or "raise"
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    return package in _OUR_PACKAGES and statement.startswith("raise")


def _tell(message: str, hint: str = "") -> None:
    line = printable(" ".join(message.split()))
    if len(line) > _LONGEST:  # the start names the file, and the end the cause
        line = f"{line[: _LONGEST // 2]} ... {line[-_LONGEST // 2 :]}"
    print(f"cardtable: {line}{hint}", file=sys.stderr)

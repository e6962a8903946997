"""Writing a file whole or not at all."""

import contextlib
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]

# Seconds between tries. Windows cannot replace a file while a viewer or a virus scanner reads it.
_WAITS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6) if sys.platform == "win32" else ()


@contextlib.contextmanager
def atomic_open(path: PathLike) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once it is complete and on disk.

    A link is followed, and a device or a pipe, such as /dev/stdout, is written to as it is.
    """
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:48]}.{threading.get_native_id()}.partial")
    try:
        with contextlib.suppress(FileExistsError):  # a file is in the way, as opening will say
            target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):
            shutil.copymode(target, partial)
        _replace(partial, target)
    except OSError as error:
        if error.filename not in (None, str(partial)):  # it is about some other file
            raise
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def atomic_write(path: PathLike, content: bytes | str) -> None:
    with atomic_open(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def holds(path: Path, text: str) -> bool:
    """Whether writing `text` would leave this file as it is."""
    return path.is_file() and path.read_bytes() == text.encode()


def remove_partials(folder: Path) -> None:
    """Deletes what killed writers left in a folder, to which nobody else may now be writing."""
    for partial in folder.glob(".*.*.partial"):
        partial.unlink(missing_ok=True)


def _replace(partial: Path, target: Path) -> None:
    for seconds in _WAITS:
        with contextlib.suppress(PermissionError):
            partial.replace(target)
            return
        time.sleep(seconds)
    partial.replace(target)

"""Compiled kernels on disk. Whatever is wrong with the cache is a miss.

An entry is one file, named by its kernel's fingerprint: a checksum, and then a pickle. No file
refers to another or is ever changed in place, so any number of processes, checkouts and machines
can share a folder.
"""

import contextlib
import hashlib
import os
import pickle
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cardtable.compiler.fingerprint import fingerprint
from cardtable.compiler.settings import config

SUFFIX = ".kernel"
# Whoever adds to a folder removes what has lain unused for this long, and then, for as long as it
# is larger than this, what has lain unused the longest.
MAX_IDLE_SECONDS = 30 * 24 * 60 * 60
MAX_BYTES = 512 * 2**20


class Entry:
    """The place in the cache of a kernel as it is now, for arguments of these Numba types."""

    def __init__(self, function: Any, signature: tuple[Any, ...] = ()) -> None:
        self._function, self._signature, self._name = function, signature, ""
        # A kernel that has no fingerprint, as when it names a list that contains itself, runs
        # without a cache.
        with contextlib.suppress(Exception):
            self._digest = fingerprint(function, signature).digest
            self._name = f"{function.__name__.strip('<>')}-{self._digest}{SUFFIX}"

    def load(self) -> Any:
        """What was saved here, or `None`."""
        for folder in _folders(self._function) if self._name else ():
            with contextlib.suppress(Exception):
                path = folder / self._name
                checksum, _, content = path.read_bytes().partition(b"\n")
                if checksum == self._checksum(content):
                    with contextlib.suppress(OSError):
                        os.utime(path)
                    return pickle.loads(content)
            if _is_writable(folder):
                break
        return None

    def save(self, value: Any) -> None:
        """A failure, such as a full disk, costs the next start-up and not this run."""
        if not self._name or not (folder := writable_folder(self._function)):
            return
        with contextlib.suppress(Exception):
            now = fingerprint(self._function, self._signature)
            if now.is_settled and now.digest == self._digest:
                _prune(folder)
                content = pickle.dumps(value)
                _write(folder / self._name, self._checksum(content) + b"\n" + content)

    def _checksum(self, content: bytes) -> bytes:
        """It covers the name, so that a sound file in another's place is refused too."""
        return hashlib.sha256(self._name.encode() + content).hexdigest().encode()


def writable_folder(function: Any) -> Path | None:
    """Where the entries of a kernel are saved."""
    return next(filter(_is_writable, _folders(function)), None)


def _folders(function: Any) -> Iterator[Path]:
    """The cache is the first of these that can be written. Those before it are still read."""
    if config.CACHE_DIR:
        yield Path(config.CACHE_DIR, "cardtable")
    if os.path.isfile(source := function.__code__.co_filename):
        yield Path(source).with_name("__pycache__")
    with contextlib.suppress(RuntimeError):  # a user may have no home
        yield _user_cache() / "cardtable"


def _user_cache() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches"
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    return Path(os.environ.get(variable) or Path.home() / ".cache")


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe = unused_path(folder)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


def _write(path: Path, content: bytes) -> None:
    """It need not wait for the disk: what a crash cuts short fails its checksum."""
    partial = unused_path(path.parent)
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def unused_path(folder: Path) -> Path:
    """Named like an entry, so that what a killed process leaves there is pruned in time."""
    return folder / f"{uuid.uuid4().hex[:16]}{SUFFIX}"


def _prune(folder: Path) -> None:
    entries = []
    for path in folder.glob(f"*{SUFFIX}"):
        with contextlib.suppress(OSError):
            status = path.stat()
            entries.append((time.time() - status.st_mtime, status.st_size, path))
    total = 0
    for idle, size, path in sorted(entries):
        total += size
        if idle > MAX_IDLE_SECONDS or total > MAX_BYTES:
            with contextlib.suppress(OSError):
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)

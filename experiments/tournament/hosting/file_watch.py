"""Seeing which of the user's files a bot reads, since what they hold may change how it plays."""

import contextlib
import hashlib
import os
import sys
from collections.abc import Callable
from typing import Any

from experiments.tournament.hosting.fingerprint import file_digest
from experiments.tournament.hosting.libraries import is_library_file

_CODE = (".py", ".pyc")
_REACHING_OUT = {"subprocess.Popen", "os.system", "socket.connect", "sqlite3.connect"}
_SETTINGS = os.path.join(os.path.expanduser("~"), ".")  # of libraries, which differ by machine


class FileWatch:
    """Notes the files that Python opens while `watching()` is true. It cannot be taken off."""

    def __init__(self, watching: Callable[[], bool]) -> None:
        self._watching = watching
        self._read: set[str] = set()
        self._written: set[str] = set()
        sys.addaudithook(self._hear)

    def take(self) -> list[str]:
        """Those read, or looked for, since the last call. What it also writes is no input."""
        if not self._read:
            return []
        read, self._read = self._read - self._written, set()
        return [path for path in read if not is_library_file(path)]

    def take_data(self) -> str | None:
        """A digest of those that are not code, wherever they lie; None if there are none."""
        digests = set()
        for path in self.take():
            with contextlib.suppress(OSError):
                if os.path.isfile(path) and not (
                    path.endswith(_CODE) or path.startswith(_SETTINGS)
                ):
                    digests.add(file_digest(path))
        return hashlib.sha256("".join(sorted(digests)).encode()).hexdigest() if digests else None

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _REACHING_OUT and self._watching():
            self._read.add(event)  # as good as a file whose contents cannot be known
        elif event == "open" and self._watching() and not isinstance(arguments[0], int):
            path, _, flags = arguments
            opened = self._written if flags & (os.O_WRONLY | os.O_RDWR) else self._read
            opened.add(os.path.abspath(os.fsdecode(path)))

"""A bot of a tournament, in a form that can be sent to any worker."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from cardtable.core.files import atomic_write


class Kind(StrEnum):
    BUILT_IN = "built-in"
    WEIGHTS = "weights"
    USER = "user"


@dataclass(frozen=True)
class Entrant:
    name: str  # printable, and unique in its tournament
    kind: Kind
    spec: str  # as `agents.load` takes it
    sha256: str | None = None  # of its weights or its source
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # those, by relative path
    folder: str | None = None  # where its source was found
    pickled: bytes | None = field(default=None, repr=False)  # a class or function given as such

    def unpack(self, folder: Path) -> list[Path]:
        for name, content in self.files.items():
            atomic_write(folder / name, content)
        return [folder / name for name in self.files]


def digest(files: Mapping[str, bytes]) -> str:
    """The SHA-256 of the files end to end, in the order of their names."""
    return hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()

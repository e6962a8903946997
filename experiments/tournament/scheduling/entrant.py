"""A bot of a tournament, in a form that can be sent to any worker."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from agents.policy import Policy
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
    pickled: bytes | None = field(default=None, repr=False)  # a bot that was given as an object
    # The rest is no part of the id of a run.
    given: str | None = field(default=None, compare=False)  # the name, perhaps with no version
    former_sha256: str | None = field(default=None, compare=False)  # as the first release took it
    # Of a user's bot:
    policy: Policy | None = field(default=None, compare=False)  # if it is one; less its function
    fingerprint: str = field(default="", compare=False)  # of all that it holds once it is loaded
    data: str | None = field(default=None, compare=False)  # a digest of what it read as it loaded
    opaque: bool = field(default=False, compare=False)  # the fingerprint could not see all of it
    plain: bool = field(default=True, compare=False)  # it is named by a module, and loads no data

    def is_known_as(self, sha256: str | None) -> bool:
        return sha256 in (self.sha256, self.former_sha256 or self.sha256)

    def unpack(self, folder: Path) -> list[Path]:
        for name, content in self.files.items():
            atomic_write(folder / name, content)
        return [folder / name for name in self.files]


def digest(files: Mapping[str, bytes]) -> str:
    """The SHA-256 of the files end to end, in the order of their names."""
    return hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()

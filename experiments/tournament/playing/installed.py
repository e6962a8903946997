"""The code that plays a tournament's games, as it is installed. Every worker must have the same."""

import functools
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path

from cardtable.core.game import Rules

_PLAYS = (
    "cardtable",
    "agents",
    *(f"experiments/tournament/{job}" for job in ("hosting", "playing", "plan.py", "referee.py")),
)
_TEXT, _DATA = (".py", ".csv", ".json"), (".safetensors", ".npy", ".npz")


def installed_code(rules: Rules) -> dict[str, str]:
    """A digest of each file, as it was when this process first looked."""
    game = sys.modules[type(rules).__module__.partition(".")[0]]
    own = [] if game.__name__ == "__main__" else getattr(game, "__path__", None) or [game.__file__]
    root = Path(__file__).parents[3]
    places = [(root, root / part) for part in _PLAYS] + [(Path(at).parent, Path(at)) for at in own]
    return {name: digest for place in places for name, digest in _digests(*place).items()}


def check_code(rules: Rules, wanted: dict[str, str]) -> None:
    found = installed_code(rules)
    if differing := sorted({name for name, _ in found.items() ^ wanted.items()}):
        more = f" and {len(differing) - 1} more" if differing[1:] else ""
        raise ValueError(
            f"a worker's code is not that of this process: they differ in {differing[0]}{more}. "
            "Install the same everywhere, and restart whatever has run since it changed"
        )


@functools.cache
def _digests(root: Path, place: Path) -> dict[str, str]:
    def digest(path: Path) -> str:
        content = path.read_bytes()
        if path.suffix in _TEXT:  # git changes the ends of lines on Windows
            content = content.replace(b"\r\n", b"\n")
        return hashlib.sha256(content).hexdigest()[:16]

    return {path.relative_to(root).as_posix(): digest(path) for path in _files(place)}


def _files(place: Path) -> Iterator[Path]:
    if place.is_dir():
        if place.name not in ("__pycache__", "render", "runs"):  # which play no move
            for inner in place.glob("[!.]*"):
                yield from _files(inner)
    elif place.suffix in (*_TEXT, *_DATA):
        yield place

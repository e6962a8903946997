"""A run's folder: who may write to it, and the files that are copies of its checkpoint."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from agents.network import weights
from cardtable.core.files import remove_partials
from experiments.training.settings import Training

WEIGHTS, SNAPSHOTS, _LOCK = "weights.safetensors", "snapshots", ".lock"


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Keeps other runs out. The system lets go of the lock however the process ends."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, not a folder")
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with _lock(folder):
            remove_partials(folder)
            remove_partials(folder / SNAPSHOTS)
            yield
    finally:
        with contextlib.suppress(OSError):  # a run that never began leaves nothing
            if {path.name for path in folder.iterdir()} <= {_LOCK}:
                (folder / _LOCK).unlink(missing_ok=True)
                for path in new:
                    path.rmdir()


def _lock(folder: Path) -> contextlib.AbstractContextManager[object]:
    try:
        # A marker file, in place of a lock, would outlast a run that is killed.
        return filelock.FileLock(folder / _LOCK, fallback_to_soft=False).acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(
            f"{folder} is in use by another run: wait for that, or give another folder"
        ) from None
    except PermissionError:
        raise
    except (OSError, NotImplementedError) as error:
        raise ValueError(
            f"{folder} cannot be locked against other runs ({error}): give a folder on a file "
            "system that has locks, such as a local disk"
        ) from None


def check_unused(folder: Path) -> None:
    """Refuses a folder in which a new run would overwrite something."""
    for name in (WEIGHTS, "curve.csv", "curve.png", SNAPSHOTS):
        if (folder / name).exists():
            raise ValueError(f"{folder} has {name} but no checkpoint: give another folder")


def snapshot_path(folder: Path, steps: int) -> Path:
    return folder / SNAPSHOTS / f"{steps:012}.safetensors"


def write_weights(path: Path, settings: Training, network: weights.Network) -> None:
    """A file that already holds this network is left alone, since tournaments may refer to it."""
    with contextlib.suppress(ValueError):
        found = weights.read_to_train(path, settings.rules)
        if found.steps == network.steps and found.layers.tobytes() == network.layers.tobytes():
            return
    weights.save(path, settings.rules, network)

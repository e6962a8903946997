import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from .playing import DECISION_LOG


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    root = tmp_path_factory.mktemp("releases")
    for path in Path(__file__).parent.glob("*/saved.tar.xz"):
        with tarfile.open(path) as archive:
            archive.extractall(root / path.parent.name, filter="data")
    return root


@pytest.fixture
def saved(release, unpacked, tmp_path, monkeypatch):
    """A fresh copy of all that the release saved, as the working directory."""
    folder = shutil.copytree(unpacked / release, tmp_path / "saved")
    monkeypatch.chdir(folder)
    monkeypatch.setenv(DECISION_LOG, str(folder / "decisions"))
    monkeypatch.setattr(sys, "path", [*sys.path])  # commands add to it
    yield folder
    sys.modules.pop("eager", None)

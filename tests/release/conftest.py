import shutil
import sys
import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def release_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(Path(__file__).with_name("saved.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def saved(release_files, tmp_path, monkeypatch):
    """A fresh copy of all that the release saved, as the working directory."""
    folder = shutil.copytree(release_files, tmp_path / "saved")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", [*sys.path])  # commands add to it
    return folder

import shutil
from pathlib import Path

import pytest

from tests.experiments.tournament.runs import run


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return run(tmp_path_factory.mktemp("finished")).folder


@pytest.fixture
def folder(finished, tmp_path):
    return Path(shutil.copytree(finished, tmp_path / "run"))


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.setenv("BOT_NOTES", str(tmp_path / "notes"))
    return tmp_path / "notes"

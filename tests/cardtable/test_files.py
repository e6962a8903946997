"""Writing a file whole or not at all."""

import os
import stat
from pathlib import Path

import pytest

from cardtable.core import files
from cardtable.core.files import atomic_open, atomic_write

posix = pytest.mark.skipif(os.name != "posix", reason="links, modes and pipes")


def test_a_write_that_is_stopped_leaves_the_old_file_and_nothing_else(tmp_path):
    def stopped():
        with atomic_open(tmp_path / "a") as file:
            file.write(b"new")
            raise KeyboardInterrupt

    atomic_write(tmp_path / "a", "old")
    with pytest.raises(KeyboardInterrupt):
        stopped()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}


def test_a_file_that_is_open_elsewhere_is_tried_again(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "in use")] * 5, Path.replace

    def busy(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", busy)
    monkeypatch.setattr(files, "_WAITS", (0, 0))
    with pytest.raises(PermissionError) as caught:
        atomic_write(tmp_path / "a", "first")
    assert caught.value.filename == str(tmp_path / "a")
    atomic_write(tmp_path / "a", "second")
    assert (tmp_path / "a").read_text() == "second"


@posix
def test_a_link_a_mode_and_a_pipe_stay_what_they_are(tmp_path):
    real, link, pipe = (tmp_path / name for name in ("x" * 250, "link", "pipe"))
    real.touch(0o600)
    link.symlink_to(real)
    atomic_write(link, "new")
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o600)
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        atomic_write(pipe, "piped")
        assert reader.read() == "piped"


@posix
def test_an_error_names_the_file_that_it_is_about(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NotADirectoryError, match="file/a'"):
        atomic_write(tmp_path / "file" / "a", "")
    with pytest.raises(IsADirectoryError):
        atomic_write(tmp_path, "")
    with pytest.raises(FileNotFoundError, match="font"), atomic_open(tmp_path / "a"):
        (tmp_path / "font").read_bytes()

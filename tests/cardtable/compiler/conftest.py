import importlib

import pytest

from cardtable.compiler import decorators, fingerprint
from cardtable.compiler.settings import USES_INTERNALS, config
from tests.cardtable.compiler.tiny import Tiny


@pytest.fixture(params=["internal", "public"] if USES_INTERNALS else ["public"])
def interface(request, monkeypatch):
    """Compiles what the test defines by one of the two ways to reach Numba."""
    module = importlib.import_module(f"cardtable.compiler.{request.param}")
    monkeypatch.setattr(decorators, "register", module.register)
    monkeypatch.setattr(decorators, "make_kernel", module.make_kernel)
    monkeypatch.setattr(fingerprint, "USES_INTERNALS", request.param == "internal")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """The folder of a cache that starts empty."""
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    return tmp_path / "cache" / "cardtable"


@pytest.fixture
def tiny(tmp_path, monkeypatch, cache):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    game = Tiny(tmp_path / "tiny")
    yield game
    game.forget()

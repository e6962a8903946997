"""Installing a game as pip would, for one module of tests, and without pip."""

import contextlib
import sys
import tomllib

import gymnasium
import pettingzoo
import pytest

from cardtable.core import registry
from tests.processes import ROOT

KUHN = ROOT / "examples" / "kuhn"


def write_metadata(folder, name, entry_points):
    info = folder / f"{name}-0.1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 0.1.0\n")
    lines = (f"{game_id} = {module}\n" for game_id, module in entry_points.items())
    (info / "entry_points.txt").write_text(f"[{registry.ENTRY_POINTS}]\n{''.join(lines)}")


def write_kuhn_metadata(folder):
    project = tomllib.loads((KUHN / "pyproject.toml").read_text("utf-8"))["project"]
    write_metadata(folder, project["name"], project["entry-points"][registry.ENTRY_POINTS])


@contextlib.contextmanager
def on_the_path(*folders):
    """Afterwards, other tests see no trace of the games that were registered meanwhile."""
    for game_id in registry.game_ids():  # ours stay, so they are loaded first
        registry.find(game_id)
    tables = (
        registry.GAMES,
        gymnasium.registry,
        pettingzoo.aec_registry,
        pettingzoo.parallel_registry,
    )
    known = [set(table) for table in tables]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registry, "_listeners", list(registry._listeners))
        for folder in folders:
            patch.syspath_prepend(folder)
        registry._installed.cache_clear()
        try:
            yield
        finally:
            registry._installed.cache_clear()
            for table, ids in zip(tables, known, strict=True):
                for added in set(table) - ids:
                    del table[added]
            for name, module in list(sys.modules.items()):
                if str(getattr(module, "__dict__", {}).get("__file__")).startswith(
                    tuple(map(str, folders))
                ):
                    del sys.modules[name]

"""Each package imports only the layers below it."""

import ast

import pytest

from tests.processes import ROOT, python

MAY_IMPORT = {
    "cardtable": set(),
    "kabooenv": {"cardtable"},
    "kungfoodenv": {"cardtable"},
    "agents": {"cardtable", "kabooenv", "kungfoodenv"},
    "experiments": {"cardtable", "kabooenv", "kungfoodenv", "agents"},
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_layers(package):
    imported = {name for path in (ROOT / package).rglob("*.py") for name in imported_by(path)}
    assert imported & {*MAY_IMPORT, "tests"} - {package} == MAY_IMPORT[package]


def test_a_game_imports_no_agent_torch_or_plotting_library(game):
    script = f"import sys, {game.name}env as game; game.env(); print(*sys.modules)"
    loaded = set(python("-c", script).split())
    assert loaded & set(MAY_IMPORT) == {"cardtable", f"{game.name}env"}
    assert not loaded & {"torch", "stable_baselines3", "matplotlib", "PIL", "pygame"}

"""Each package imports only the layers below it, and no imports run in a circle."""

import ast
import graphlib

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


def module_graph():
    """What each module imports, in functions and for types too."""
    files = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for package in MAY_IMPORT
        for path in (ROOT / package).rglob("*.py")
    }
    graph = {module: set() for module in files}
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                graph[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                named = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[module] |= {name if name in files else node.module for name in named}
    return {module: {name for name in graph[module] if name in files} for module in graph}, files


def test_no_modules_import_each_other_in_a_circle():
    graphlib.TopologicalSorter(module_graph()[0]).prepare()


def test_nor_do_the_folders_of_a_package():
    """A file beside folders counts as one of them, so a folder may use it or be used by it."""
    graph, _ = module_graph()
    parts = {}
    for module, imported in graph.items():
        for name in imported:
            own, other = module.split("."), name.split(".")
            depth = next(
                (at for at, (a, b) in enumerate(zip(own, other, strict=False)) if a != b), None
            )
            if depth is not None:
                parts.setdefault(tuple(own[: depth + 1]), set()).add(tuple(other[: depth + 1]))
    graphlib.TopologicalSorter(parts).prepare()


def test_the_project_uses_no_old_path_and_only_the_compiler_knows_numba():
    _, files = module_graph()
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] in MAY_IMPORT:
                assert node.module in files, f"{module} imports {node.module}"
        if not module.startswith("cardtable.compiler"):
            assert not {"numba", "llvmlite"} & set(imported_by(path)), module

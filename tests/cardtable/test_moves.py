"""The table of moves is sound, and an old path works in each way that Python can reach it."""

import importlib
import json
import pickle
import pkgutil
import shutil

import pytest

from cardtable import _moves
from cardtable.core import rng, state_array
from tests.processes import ROOT, python

RELEASED = json.loads((ROOT / "tests/release/interface.json").read_text("utf-8"))["modules"]
LINES = [line.split() for line in _moves._LINES if line.strip() and line[0] != "#"]


def test_each_old_path_has_one_line_which_leads_somewhere():
    assert len(LINES) == len(dict(LINES))
    for old, new in LINES:
        if new != "-":
            assert new.partition(":")[0] not in _moves._MODULES or ":" in new, f"{old} moved twice"
            pkgutil.resolve_name(new)


def test_a_module_that_has_old_names_has_no_getattr_to_hide_them():
    for name in _moves._CHANGED:
        look_up = vars(importlib.import_module(name))["__getattr__"]
        assert getattr(look_up, "func", None) is _moves._look_up, name


def test_a_star_import_gives_the_names_that_it_gave():
    for module in sorted(_moves._CHANGED & RELEASED.keys()):
        if "__all__" not in vars(importlib.import_module(module)):
            names = {}
            exec(f"from {module} import *", names)
            assert {f"{module}.{name}" for name in RELEASED[module] if name not in names} <= (
                _moves.REMOVED
            )


def test_an_old_name_is_the_new_object():
    derive = importlib.import_module("cardtable.chance").derive
    assert derive is rng.fold_in
    assert pickle.loads(b"ccardtable.states\nStates\n.") is state_array.StateArray


def test_a_name_that_never_was_is_missing_as_usual():
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("cardtable.nothing")
    for module in "cardtable", "cardtable.chance", "agents.search":
        assert not hasattr(importlib.import_module(module), "nothing")


@pytest.mark.parametrize(
    "program",
    [
        "import kungfoodenv.deck_file as old; old.to_csv; from kungfoodenv.deck import Deck",
        "import agents; agents.catalogue.load; agents.search.choose; agents.kaboo.style.STYLES",
    ],
)
def test_an_old_path_may_be_the_first_import(program):
    python("-W", "error", "-c", program)


def test_an_old_path_runs_as_a_program():
    assert "Usage:" in python("-m", "experiments.scale", "--help")


def test_a_folder_that_an_upgrade_left_behind_hides_no_old_path(tmp_path):
    shutil.copytree(ROOT / "cardtable", tmp_path / "cardtable", ignore=lambda *_: ["__pycache__"])
    (tmp_path / "cardtable/art/__pycache__").mkdir(parents=True)
    program = "import cardtable.art.shapes as old; print(old.__wrapped__.__file__)"
    assert python("-c", program, cwd=tmp_path).startswith(str(tmp_path))

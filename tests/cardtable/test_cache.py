"""Compiled code is kept on disk, is never stale, and does without a folder to write to."""

import shutil

import pytest

from tests.processes import ROOT, python

TINY_GAME = {
    "__init__.py": "",
    "numbers.py": "FINE = 10\n",
    "rules.py": """
from cardtable.jit import compiled
from tiny.numbers import FINE

@compiled
def fine(misses):
    return FINE * misses
""",
    "loop.py": """
from cardtable.jit import kernel

def loop_of(engine):
    @kernel(engine)
    def loop(misses):
        return engine.fine(misses)

    return loop
""",
    "__main__.py": """
from tiny import loop, rules

fine = loop.loop_of(rules)
print(fine(3), "cached" if fine.stats.cache_hits else "compiled")
""",
}


@pytest.fixture
def tiny(tmp_path):
    package = tmp_path / "tiny"
    package.mkdir()
    for name, source in TINY_GAME.items():
        (package / name).write_text(source)
    return package


def run(tiny, **variables):
    defaults = {"PYTHONPATH": ROOT, "NUMBA_CACHE_DIR": None, "NUMBA_DISABLE_JIT": None}
    return python("-B", "-m", "tiny", cwd=tiny.parent, **defaults | variables)


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def forbid_caches(folder):
    """Permissions do not stop root, but a file in the place of the cache's folder does."""
    for package in folder.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()


def test_an_edit_to_the_rules_or_to_what_they_import_is_never_hidden(tiny):
    assert [run(tiny), run(tiny)] == ["30 compiled", "30 cached"]
    edit(tiny / "rules.py", "*", "+")
    assert run(tiny) == "13 compiled"
    edit(tiny / "numbers.py", "10", "20")
    assert run(tiny) == "23 compiled"


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("import tiny.numbers", "tiny.numbers.FINE"),
        ("from tiny import numbers as figures", "figures.FINE"),
        ("from .numbers import FINE", "FINE"),
    ],
)
def test_nor_is_it_hidden_by_another_way_to_import(tiny, statement, name):
    edit(tiny / "rules.py", "FINE *", f"{name} *")
    edit(tiny / "rules.py", "from tiny.numbers import FINE", statement)
    assert run(tiny) == "30 compiled"
    edit(tiny / "numbers.py", "10", "20")
    assert run(tiny) == "60 compiled"


def test_nor_by_a_process_that_imported_the_rules_before_the_edit_and_compiles_after_it(tiny):
    main = (tiny / "__main__.py").read_text()
    editing = "open('tiny/numbers.py', 'w').write('FINE = 20')\nfine ="
    edit(tiny / "__main__.py", "fine =", editing)
    assert run(tiny) == "30 compiled"
    (tiny / "__main__.py").write_text(main)
    assert run(tiny) == "60 compiled"


def test_a_read_only_install_is_cached_in_the_users_folder(tiny, tmp_path):
    forbid_caches(tiny)
    home = {"HOME": tmp_path / "home", "XDG_CACHE_HOME": None}
    assert [run(tiny, **home), run(tiny, **home)] == ["30 compiled", "30 cached"]


def test_a_game_runs_with_no_folder_to_write_to(tmp_path):
    for package in ("cardtable", "kungfoodenv"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=lambda *_: ["__pycache__"])
    forbid_caches(tmp_path)
    (tmp_path / "home").touch()
    files = set(tmp_path.rglob("*"))
    script = (
        "import kungfoodenv; from cardtable.core.state_array import StateArray as States;"
        "print(kungfoodenv.__file__, States.dealt(kungfoodenv.Rules(), 0).view(0).hand_sizes)"
    )
    nowhere = {"HOME": tmp_path / "home", "XDG_CACHE_HOME": None, "NUMBA_CACHE_DIR": None}
    printed = python("-c", script, cwd=tmp_path, **nowhere)
    assert printed == f"{tmp_path / 'kungfoodenv' / '__init__.py'} (5, 5, 5, 5)"
    assert set(tmp_path.rglob("*")) == files

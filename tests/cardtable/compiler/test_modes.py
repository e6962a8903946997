"""The same games without the compiler, and with every index checked."""

from tests.processes import python

PYTEST = "-m", "pytest", "-q", "-p", "no:cacheprovider"


def test_the_rules_hold_without_the_compiler(game):
    folder = f"tests/{game.name}env"
    tests = (
        f"{folder}/test_rules.py",
        f"tests/cardtable/test_playthroughs.py::test_playthrough[{game.name}]",
    )
    assert " passed" in python(*PYTEST, *tests, NUMBA_DISABLE_JIT=1)


def test_random_play_stays_within_its_arrays(game, tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": 1, "NUMBA_CACHE_DIR": tmp_path}
    printed = python("-m", "tests.cardtable.compiler.bounds_check", game.name, **checked)
    assert int(printed) > 1000

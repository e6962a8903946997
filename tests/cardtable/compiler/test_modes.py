"""The same games without the compiler, by Numba's public interface, and with indices checked."""

import kabooenv
from tests.processes import python

PYTEST = "-m", "pytest", "-q", "-p", "no:cacheprovider"


def playthrough(game):
    return f"tests/cardtable/test_playthroughs.py::test_playthrough[{game.name}]"


def test_the_rules_hold_without_the_compiler(game):
    # That one counts the orders of taps over many deals. The playthrough draws them too.
    rules = f"tests/{game.name}env/test_rules.py", "-k", "not a_random_order_is_fair"
    assert " passed" in python(*PYTEST, *rules, playthrough(game), NUMBA_DISABLE_JIT=1)


def test_the_public_interface_compiles_the_same_game():
    assert "1 passed" in python(*PYTEST, playthrough(kabooenv.GAME), CARDTABLE_NUMBA_INTERNALS=0)


def test_random_play_and_the_bots_stay_within_their_arrays(game):
    printed = python("-m", "tests.cardtable.compiler.bounds_check", game.id, NUMBA_BOUNDSCHECK=1)
    at_random, by_each_bot = map(int, printed.split())
    assert at_random > 1000
    assert by_each_bot > 20

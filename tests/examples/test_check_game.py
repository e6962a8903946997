"""`check_game` passes our games, and names the fault of a game that has one."""

import json

import pytest

import kabooenv
from cardtable.testing import check_game
from tests.examples.planting import FAULTS
from tests.processes import python


@pytest.mark.parametrize(
    ("game_id", "options"),
    [("kaboo", {"rounds": 2}), ("kungfood-v0", {}), ("kungfood-v1", {"num_players": 2})],
)
def test_our_games_pass(game_id, options):
    check_game(game_id, games=2, max_turns=12, **options)


@pytest.fixture(scope="module")
def verdicts():
    return json.loads(python("-m", "tests.examples.planting", NUMBA_DISABLE_JIT=1))


def test_each_planted_fault_is_named(verdicts):
    missed = {said: verdicts[said] for said in ["sound", *FAULTS] if said not in verdicts[said]}
    assert not missed


@pytest.mark.parametrize("kernel", ["observe", "observation_mask", "action_mask"])
def test_a_write_past_an_array_is_caught(kernel, monkeypatch):
    """Compiled code checks no bounds, so there it raises no `IndexError`."""
    true = getattr(kabooenv.GAME.kernels, kernel)

    def overruns(*arguments):
        true(*arguments)
        arguments[-1][1:2, 0] = 1

    monkeypatch.setattr(kabooenv.GAME.kernels, kernel, overruns)
    with pytest.raises(AssertionError, match=r"kaboo-v0: \w+ writes outside the \d+ entries"):
        check_game("kaboo")


@pytest.mark.parametrize(
    ("game", "settings", "said"),
    [
        (kabooenv, {}, "game must be a registered Game or its id"),
        ("chess", {}, "there is no game 'chess'"),
        ("kaboo", {"games": 0}, "games must be a whole number of 1 or more"),
        ("kaboo", {"colour": 1}, "Kaboo has no option 'colour'"),
    ],
)
def test_bad_input(game, settings, said):
    with pytest.raises(ValueError, match=said):
        check_game(game, **settings)

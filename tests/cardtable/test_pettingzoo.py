"""PettingZoo's own checks."""

import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.test.state_test import test_state_space as check_state_space

# Advice that does not fit a masked card game, such as that an observation should be no dict.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo.test")


@pytest.mark.parametrize("players", [2, 4, 8])
def test_api(game, players):
    api_test(game.make_env(num_players=players, max_turns=20), num_cycles=200)


def test_seed(game):
    seed_test(game.make_env, num_cycles=100)


def test_state(game):
    # The rest of `state_test` is about a parallel environment, which a game of turns has not.
    env = game.make_env(illegal_action="first_legal")
    check_state_space(env)
    check_state(env, num_cycles=50)


def test_render(game):
    render_test(game.make_env)


def test_importing_a_game_registers_it(game):
    env = pettingzoo.make("aec", f"cardtable/{game.name}-v0", num_players=3)
    assert type(env) is game.env
    assert env.possible_agents == ["player_0", "player_1", "player_2"]

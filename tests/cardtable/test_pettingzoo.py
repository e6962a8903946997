"""PettingZoo's own checks."""

import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test, state_test

# Advice that does not fit a masked card game, such as that an observation should be no dict.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo.test")


@pytest.mark.parametrize("players", [2, 4, 8])
def test_api(game, players):
    api_test(game.make_env(num_players=players, max_turns=20), num_cycles=200)


def test_seed(game):
    seed_test(game.make_env, num_cycles=100)


def test_state(game):
    state_test(game.make_env(illegal_action="first_legal"), game.make_parallel_env(), 50)


def test_render(game):
    render_test(game.make_env)


def test_importing_a_game_registers_it(game):
    env = pettingzoo.make("aec", f"cardtable/{game.id}", num_players=3)
    assert type(env) is game.env
    assert env.possible_agents == ["player_0", "player_1", "player_2"]

"""The example bots play as they say."""

import runpy

import agents
import kabooenv
import kungfoodenv
from agents.match import win_rate
from tests.processes import ROOT


def example(file, name, rules):
    return agents.load(runpy.run_path(str(ROOT / "examples" / file))[name], rules)


def test_the_thrifty_bot_beats_random_play():
    rules = kabooenv.Rules(num_players=2)
    assert win_rate(example("my_bot.py", "Thrifty", rules), "random", 10, seed=0).mean > 0.8


def test_the_bot_with_a_hole_is_weaker_than_the_heuristic():
    holed = example("blind_spot.py", "lets_ro_through", kungfoodenv.Rules(num_players=2))
    rate = win_rate("heuristic", holed, 150, seed=0)
    assert rate.mean - rate.margin > 0.5

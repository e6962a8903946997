"""The measure of what one bot gains over another."""

import pytest
from click.testing import CliRunner

import agents
import kabooenv
from agents.match import win_rate
from tools import gain

RULES = kabooenv.Rules(num_players=2)


def test_it_agrees_with_the_win_rate_of_many_more_games():
    bot, table = agents.load("heuristic", RULES), agents.load("heuristic@plain", RULES)
    found = gain.measure(bot, table, deals=300, futures=8, seed=0)
    assert found.win_rate == win_rate(bot, table, 300, seed=0)
    true_gain = win_rate(bot, table, 10_000, seed=1).mean - 0.5
    assert true_gain > 2 * found.gain.margin
    assert found.gain.mean == pytest.approx(true_gain, abs=found.gain.margin)


def test_a_bot_gains_nothing_over_itself():
    command = "kaboo --players 3 --bot heuristic --table heuristic --deals 4"
    assert CliRunner().invoke(gain.main, command).output.splitlines()[:2] == [
        "heuristic-v0 wins 33.3% ± 32.7% of 12 games",
        "Its decisions gain 0.0% ± 0.0% over those of heuristic-v0",
    ]

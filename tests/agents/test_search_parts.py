"""The race and the draw of a world, run as plain Python on made-up games."""

from types import SimpleNamespace

import numpy as np
import pytest

from agents.search import belief
from agents.search.race import RACE, add_world, goes_on, winner
from agents.search.value_network import VALUE_NETWORK
from cardtable.core.rng import RNG


def records(count, dtype):
    return np.zeros(count, dtype).view(np.recarray)


def run_race(means, noise, simulations=600):
    """The index of the winner, and the simulations spent."""
    race, rng = records(1, RACE)[0], np.random.default_rng(0)
    race.count, race.actions[: len(means)] = len(means), range(len(means))
    while goes_on(race, simulations, 12):
        still_in = np.array(means)[race.actions[: race.count]]
        race.results[: race.count] = rng.normal(still_in, noise) + rng.normal()
        add_world(race)
    return winner(race), race.spent


def test_the_best_candidate_wins_though_worlds_differ_far_more():
    best, spent = run_race([0.5, 0.51, 0.56, 0.3, 0.49], noise=0.1)
    assert best == 2
    assert spent <= 600


@pytest.mark.parametrize(
    ("means", "result"),
    [([0.5], (0, 0)), ([0.5, 0.5], (0, 24)), ([0.5, 0.2, 0.3], (0, 36)), ([0.5, 0.6], (1, 24))],
)
def test_a_plain_answer_ends_the_race_at_the_first_look(means, result):
    assert run_race(means, noise=0) == result


@pytest.mark.parametrize(("proposals", "share"), [(1, 0.25), (12, 0.68)])
def test_worlds_are_drawn_by_their_odds(monkeypatch, proposals, share):
    """A quarter of the proposals hold a card that makes them nine times as likely."""

    def determinize(world, setup, seat, seed):
        world.has_card = seed % 4 == 0

    monkeypatch.setattr(belief, "log_odds", lambda world, *_: np.log(9) * world.has_card - 40)
    model, net = SimpleNamespace(determinize=determinize), records(1, VALUE_NETWORK)[0]
    worlds, rng = records(3, [("asked", np.int8), ("has_card", bool)]), records(1, RNG)[0]
    drawn = 0
    for _ in range(400):
        belief.sample_world(worlds[2], None, rng, model, net, proposals, worlds)
        drawn += int(worlds[0].has_card)
    assert drawn / 400 == pytest.approx(share, abs=0.08)

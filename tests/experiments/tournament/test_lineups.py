import itertools
from collections import Counter

import numpy as np
import pytest

from experiments.tournament.lineups import GAMES_A_DEAL, choose_lineups, gauntlet_lineups


@pytest.mark.parametrize("seats", range(2, 9))
@pytest.mark.parametrize("bots", [2, 3, 4, 7, 12])
def test_every_bot_has_every_seat_equally_often_and_meets_every_other(bots, seats):
    lineups = choose_lineups(bots, seats)
    seatings = [seating for lineup in lineups for seating in lineup]

    assert (
        len(set(seatings))
        == len(seatings)
        <= max(GAMES_A_DEAL, bots * (bots - 1), 2 * bots * seats)
    )
    for lineup in lineups:
        assert set(lineup) == {tuple(np.roll(lineup[0], by)) for by in range(seats)}
    sat = Counter(place for seating in seatings for place in enumerate(seating))
    assert set(sat.values()) == {len(seatings) // bots}
    met = {pair for seating in seatings for pair in itertools.permutations(set(seating), 2)}
    assert len(met) == bots * (bots - 1)
    for seating in seatings:
        assert np.ptp(np.bincount(seating, minlength=bots)) <= 1


def test_two_bots_at_four_seats_sit_both_side_by_side_and_opposite():
    assert choose_lineups(2, 4) == (
        ((0, 0, 1, 1), (0, 1, 1, 0), (1, 0, 0, 1), (1, 1, 0, 0)),
        ((0, 1, 0, 1), (1, 0, 1, 0)),
    )


@pytest.mark.parametrize(("bots", "seats"), [(4, 4), (4, 3), (9, 2)])
def test_a_small_field_plays_in_every_order(bots, seats):
    seatings = itertools.chain(*choose_lineups(bots, seats))
    assert sorted(seatings) == list(itertools.permutations(range(bots), seats))


@pytest.mark.parametrize(("opponents", "seats"), [(2, 2), (1, 4), (3, 4), (3, 8), (9, 5)])
def test_in_a_gauntlet_each_bot_has_one_seat_and_meets_every_opponent_alike(opponents, seats):
    seatings = np.concatenate(gauntlet_lineups(10, opponents, seats))
    assert len(np.unique(seatings, axis=0)) == len(seatings)
    assert ((seatings < 10).sum(axis=1) == 1).all()
    met = Counter(
        (seating.min(), seating.argmin(), seat, other)
        for seating in seatings
        for seat, other in enumerate(seating)
        if other >= 10
    )
    assert len(met) == 10 * seats * (seats - 1) * opponents
    assert len(set(met.values())) == 1

import numpy as np
import pytest

import cardtable


def rollout(seed, steps=40, games=5, seats=3):
    rng = np.random.default_rng(seed)
    return {
        "player": rng.integers(seats, size=(steps, games)),
        "rewards": rng.normal(size=(steps, games, seats)),
        "done": rng.random((steps, games)) < 0.1,
        "values": rng.normal(size=(steps, games)),
        "last_values": rng.normal(size=(games, seats)),
    }


def by_definition(player, rewards, done, values, last_values, gamma, lam, step, game):
    """Looks forward from one decision, as the sum of discounted errors is written."""
    seat, total, weight, paid, value = player[step, game], 0.0, 1.0, 0.0, values[step, game]
    for later in range(step, len(values)):
        if later > step and player[later, game] == seat:
            total += weight * (paid + gamma * values[later, game] - value)
            weight, paid, value = weight * gamma * lam, 0.0, values[later, game]
        paid += rewards[later, game, seat]
        if done[later, game]:
            return total + weight * (paid - value)
    return total + weight * (paid + gamma * last_values[game, seat] - value)


@pytest.mark.parametrize(("gamma", "lam"), [(1, 1), (1, 0.95), (0.9, 0.5), (0.5, 0)])
def test_each_estimate_follows_its_own_seat(gamma, lam):
    given = rollout(0)
    expected = [
        [by_definition(*given.values(), gamma, lam, step, game) for game in range(5)]
        for step in range(40)
    ]
    assert cardtable.advantages(**given, gamma=gamma, lam=lam) == pytest.approx(np.array(expected))
    assert all(map(np.array_equal, given.values(), rollout(0).values()))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rewards": np.zeros((40, 5))}, "rewards must be steps by games by seats"),
        ({"values": np.zeros((40, 5, 1))}, "values must be steps by games"),
        ({"last_values": np.zeros(5)}, "last_values must be games by seats"),
        ({"player": np.full((40, 5), 3)}, "player must be whole numbers from 0 to 2"),
        ({"lam": 95}, "lam must be from 0 to 1"),
    ],
)
def test_a_wrong_argument_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        cardtable.advantages(**rollout(0) | change)

"""Sampled worlds. The evidence that they honour is tested with each game."""

import pickle

import numpy as np
import pytest

from kabooenv import smallkaboo_v0
from tests.playing import dealt, play


@pytest.fixture
def env(game):
    return play(dealt(game, max_turns=12), 20)


def test_a_sampled_world_is_not_the_true_one(env):
    seat = env.seat("player_1")
    piles = [seat.sample_world(seed).reveal().pile for seed in range(20)]
    assert len({*piles, env.reveal().pile}) == 21
    assert seat.sample_world(0).reveal().pile == piles[0]


def test_playing_a_sampled_world_changes_neither_the_game_nor_the_seat(env):
    seat, before = env.seat("player_1"), env.reveal()
    world = seat.sample_world(0)
    start = world.reveal()
    assert play(world).outcome is not None
    assert (env.reveal(), seat.sample_world(0).reveal()) == (before, start)


def test_a_seat_does_not_hold_the_true_game(env):
    sent = pickle.loads(pickle.dumps(env.seat("player_1")))
    assert sent.view == env.seat("player_1").view
    assert sent.world().view(0, reveal=True).pile != env.reveal().pile


def test_a_sampled_world_of_a_finished_game_is_finished(env):
    assert play(env).seat("player_1").sample_world(0).outcome == env.outcome


def test_sample_worlds_plays_each_sampled_world_to_its_end_and_no_further(env):
    seat = env.seat("player_1")
    batch = seat.sample_worlds(6, seed=3, threads=2)
    worlds = [seat.sample_world(int(seed)) for seed in batch.seeds]
    assert len({world.reveal() for world in worlds}) == 6
    paid = np.zeros_like(batch.rewards)
    while not batch.done.all():
        actions = batch.random_actions()
        for row in np.flatnonzero(~batch.done):
            assert np.array_equal(batch.observation[row], worlds[row].last()[0]["observation"])
            worlds[row].step(actions[row])
        batch.step(actions)
        paid += batch.rewards
    for row, world in enumerate(worlds):
        assert tuple(batch.scores[row]) == world.outcome.scores
        assert batch.endings[batch.ended_by[row]] == world.outcome.ended_by
        assert paid[row] == pytest.approx(list(world.rewards.values()))


@pytest.mark.parametrize("n", [0, 10**13])
def test_sample_worlds_refuses_a_bad_count(env, n):
    with pytest.raises(ValueError, match=r"^n (must be a whole number|is too large)"):
        env.seat("player_0").sample_worlds(n)


def test_an_information_state_is_of_what_the_seat_has_seen():
    def key(seat, *swapped):
        deck, env = list(smallkaboo_v0.Rules().cards), smallkaboo_v0.env()
        for at in swapped:
            deck[at], deck[-1] = deck[-1], deck[at]
        env.reset(options={"deck": deck})
        return env.seat(seat).information_state

    assert key("player_0") == key("player_0", 0) == key("player_0", 3) != key("player_0", 1)
    with pytest.raises(ValueError, match="needs the game's history"):
        _ = pickle.loads(pickle.dumps(dealt(smallkaboo_v0.GAME).seat("player_0"))).information_state

"""Seeds, copies and rewards, with the faults that users have met in other card environments."""

import copy
import dataclasses
import pickle
import random

import numpy as np
import pytest

from cardtable.actions import ActionSpace, _below
from cardtable.core.rng import MAX_SEED
from tests.playing import as_lists, choose, dealt, legal_actions, play, questions

COPIERS = {
    "clone": lambda env: env.clone(),
    "deepcopy": copy.deepcopy,
    "pickle": lambda env: pickle.loads(pickle.dumps(env)),
}


def all_about(env):
    observation, *rest = env.last()
    return env.reveal(), as_lists(observation), rest, list(env.agents), list(env.history)


@pytest.mark.parametrize("seed", [0, MAX_SEED, np.uint64(MAX_SEED), np.int32(5)])
def test_the_same_seed_and_actions_give_the_same_game(game, seed):
    one, other = (play(dealt(game, same), 200) for same in (seed, int(seed)))
    assert all_about(one) == all_about(other)
    assert dealt(game, seed).reveal() != dealt(game, int(seed) ^ 1).reveal()


def test_reset_without_a_seed_goes_on_from_the_last(game):
    one, other = dealt(game, 3), play(dealt(game, 3), 50)
    first = one.reveal()
    one.reset()
    other.reset()
    assert one.reveal() == other.reveal() != first


def test_the_first_seed_comes_from_the_system(game):
    assert dealt(game, None).reveal() != dealt(game, None).reveal()


def test_the_global_generators_are_left_alone(game):
    before = random.getstate(), pickle.dumps(np.random.get_state())
    play(dealt(game, 1), 100).seat("player_0").sample_world(1)
    game.make_batch(4, seed=1).random_actions()
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == before


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_keeps_the_game_and_shares_nothing(game, copier):
    env = play(dealt(game, max_turns=30), 40)
    before, twin = all_about(env), COPIERS[copier](env)
    assert all_about(twin) == before
    end = all_about(play(twin))
    for _ in twin.agent_iter():
        twin.step(None)
    assert all_about(env) == before
    assert all_about(play(env)) == end


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_may_be_made_before_the_deal(game, copier):
    twin = COPIERS[copier](game.make_env(num_players=3))
    twin.reset(seed=1)
    assert twin.reveal() == dealt(game, 1, num_players=3).reveal()


def test_what_the_user_keeps_never_changes(game):
    env, kept = dealt(game, max_turns=4, illegal_action="first_legal"), []
    for _ in env.agent_iter():
        handed_out = env.last(), env.observe("player_1"), env.state(), env.rewards, env.terminations
        kept.append((handed_out, copy.deepcopy(handed_out)))
        env.step(None if env.outcome else len(kept) % len(env.action_names))
    env.reset()
    for handed_out, as_it_was in kept:
        np.testing.assert_equal(handed_out, as_it_was)


def test_writing_to_an_observation_changes_nothing(game):
    env = dealt(game)
    before = all_about(env)
    for array in env.last()[0].values():
        array[:] = 1
    assert all_about(env) == before


def test_a_seat_is_a_snapshot_with_a_frozen_view(game):
    env = dealt(game)
    early, late = env.seat("player_0"), env.seat("player_0")
    view = early.view
    play(env, 20)
    assert late.view == view != env.seat("player_0").view
    with pytest.raises(dataclasses.FrozenInstanceError):
        view.pile_size = 0


def test_each_player_gets_their_own_reward_even_off_turn(game):
    several_rounds = {"rounds": 3} if hasattr(game.rules, "rounds") else {}
    env = dealt(game, 2, reward="score", max_turns=40, **several_rounds)
    rng = random.Random(0)
    collected = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        _, reward, terminated, _, _ = env.last()
        collected[agent] += reward
        env.step(None if terminated else choose(env, rng))
    scores = np.array(env.outcome.scores)
    leads = scores - (scores.sum() - scores) / 3
    assert len(set(scores)) > 1
    assert list(collected.values()) == pytest.approx(
        leads / (-20 if several_rounds else env.rules.starting_ki)
    )


def test_the_end_leaves_no_legal_action_and_then_no_agent(game):
    env = play(dealt(game, max_turns=3))
    assert not any(env.observe(agent)["action_mask"].any() for agent in env.agents)
    retired = []
    for agent in env.agent_iter():
        retired.append(agent)
        env.step(None)
    assert (sorted(retired), env.agents) == (env.possible_agents, [])


def test_state_is_the_full_observation_of_player_0(game):
    env = play(dealt(game), 25)
    assert np.array_equal(env.state(), env.full_observation("player_0"))
    assert not np.array_equal(env.state(), env.observe("player_0")["observation"])


def test_the_layout_covers_the_vector(game):
    env = dealt(game)
    entries = np.arange(len(env.state()))
    sections = [section.read(entries).ravel() for section in env.layout.values()]
    assert np.array_equal(np.concatenate(sections), entries)


def test_masked_samples_are_those_of_gymnasium(game):
    env = dealt(game, max_turns=5)
    ours = env.action_space("player_0")
    theirs = type(ours).__base__(ours.n, seed=1)
    ours.seed(1)
    for _ in questions(env):
        mask = env.last()[0]["action_mask"]
        assert ours.sample(mask) == theirs.sample(mask) in legal_actions(env)


@pytest.mark.parametrize("limit", [2, 39, 3 << 30])  # the last has a quarter of its draws refused
def test_a_draw_is_that_of_numpy(limit):
    ours, theirs = np.random.default_rng(0), np.random.default_rng(0)
    assert [_below(limit, ours) for _ in range(50)] == [theirs.integers(limit) for _ in range(50)]


@pytest.mark.parametrize("mask", [[1, 2, 0, 0], [1, -1, 0, 0], [1, 1, 0], [[1, 1], [0, 0]]])
def test_a_bad_mask_is_refused_as_gymnasium_does(mask):
    with pytest.raises(AssertionError, match="mask"):
        ActionSpace(4).sample(np.array(mask, np.int8))

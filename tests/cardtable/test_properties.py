"""What holds at every step of every game, whatever the options."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.playing import SEEDS, all_cards, any_options, as_lists, dealt, play, questions


@given(data=st.data(), seed=SEEDS)
def test_cards_are_kept_and_every_game_ends_and_rewards_sum_to_0_if_it_has_a_winner(
    game, data, seed
):
    env = dealt(game, seed, **data.draw(any_options(game)))
    for step, _ in enumerate(questions(env, seed)):
        assert step < 20_000
        assert all_cards(env.reveal()) == sorted(env.rules.cards)
        assert sum(env.rewards.values()) == pytest.approx(0, abs=1e-9)
    options, rewards = env.rules.options(), list(env.rewards.values())
    assert env.outcome.winners or options.get("victory") == "outright"
    if env.outcome.winners or options["reward"] == "score":
        assert sum(rewards) == pytest.approx(0, abs=1e-9)
    else:
        assert rewards == pytest.approx([-1 / (len(rewards) - 1)] * len(rewards))
    assert all(env.terminations.values())


@given(data=st.data(), seed=SEEDS)
def test_observations_keep_their_promises(game, data, seed):
    env = dealt(game, seed, **data.draw(any_options(game)))
    for step, _ in enumerate(questions(env, seed)):
        agent = env.possible_agents[step % env.num_agents]
        seen, full = env.observe(agent), env.full_observation(agent)
        assert env.observation_space(agent).contains(seen)
        assert env.state_space.contains(full)
        assert np.array_equal(seen["observation"], full * seen["observation_mask"])
        assert seen["action_mask"].any() == (agent == env.agent_selection)


@given(data=st.data(), seed=SEEDS, steps=st.integers(0, 400))
def test_a_seat_and_its_sampled_worlds_show_what_the_game_shows(game, data, seed, steps):
    env = play(dealt(game, seed, **data.draw(any_options(game))), steps, seed)
    for index, agent in enumerate(env.possible_agents):
        seat = env.seat(agent)
        world = seat.sample_world(seed)
        assert as_lists(env.observe(agent)) == as_lists(seat.observation)
        assert as_lists(env.observe(agent)) == as_lists(world.observe(agent))
        assert env.states.view(index) == seat.view == world.seat(agent).view
    assert all_cards(play(world).reveal()) == sorted(env.rules.cards)


@given(data=st.data(), seed=SEEDS)
def test_the_batch_agrees_with_the_environment(game, data, seed):
    options = data.draw(any_options(game))
    batch = game.make_batch(2, seed, **options)
    envs = [dealt(game, int(own_seed), **options) for own_seed in batch.seeds]
    for _ in range(150):
        actions, masks = batch.random_actions(), batch.observation_mask()
        full = batch.full_observation()
        for row, env in enumerate(envs):
            agent = env.possible_agents[batch.player[row]]
            seen = env.observe(agent)
            assert agent == env.agent_selection
            assert np.array_equal(batch.observation[row], seen["observation"])
            assert np.array_equal(batch.action_mask[row], seen["action_mask"])
            assert np.array_equal(masks[row], seen["observation_mask"])
            assert np.array_equal(full[row], env.full_observation(agent))
            env.step(actions[row])
        batch.step(actions)
        for row, env in enumerate(envs):
            assert batch.rewards[row] == pytest.approx(list(env.rewards.values()))
            assert batch.done[row] == (env.outcome is not None)
            if batch.done[row]:
                winners, scores = np.flatnonzero(batch.winners[row]), batch.scores[row]
                ending = batch.endings[batch.ended_by[row]]
                assert (tuple(winners), tuple(scores), ending) == env.outcome
                env.reset(seed=int(batch.seeds[row]))

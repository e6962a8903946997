"""The Parallel environment is the game of `env()`, and works where that interface is wanted."""

import copy
import functools
import pickle
import random

import numpy as np
import pettingzoo
import pytest
import supersuit
from pettingzoo.test import parallel_api_test, parallel_seed_test

import kabooenv
import kungfoodenv
from cardtable.envs.parallel import ParallelCardEnv
from tests.playing import as_lists, dealt, play, questions
from tests.twins import twin_of

PASS = 0
LEARNER = {"observation": "float", "actions": "sensible"}
VERSIONS = kabooenv.kaboo_v0, kungfoodenv.kungfood_v0, kungfoodenv.kungfood_v1


def sample(env, observations):
    return {a: env.action_space(a).sample(observations[a]["action_mask"]) for a in env.agents}


@pytest.mark.parametrize("version", VERSIONS, ids=lambda version: version.GAME.id)
def test_each_version_is_registered_and_passes_pettingzoos_checks(version):
    env = pettingzoo.make("parallel", f"cardtable/{version.GAME.id}", num_players=3, max_turns=9)
    assert env.rules == version.Rules(num_players=3, max_turns=9)
    parallel_api_test(env, num_cycles=1000)
    parallel_seed_test(functools.partial(version.parallel_env, illegal_action="first_legal"), 50)


@pytest.mark.parametrize(
    ("package", "options"),
    [
        (kabooenv, {"rounds": 2, "reward": "score"}),
        (kabooenv, {"num_players": 2, **LEARNER}),
        (kabooenv, {"num_players": 3, "memory": "none"}),
        (kungfoodenv, {"num_players": 8}),
        (kungfoodenv.kungfood_v1, {"num_players": 2, **LEARNER}),
    ],
)
def test_the_same_seed_and_actions_give_the_game_of_env(package, options):
    aec = dealt(package.GAME, 5, max_turns=12, **options)
    env = package.parallel_env(max_turns=12, **options)

    def assert_agree():
        for agent in env.possible_agents:
            expected = as_lists(aec.observe(agent))
            is_asked = agent == aec.agent_selection and aec.outcome is None
            if not is_asked:
                expected["action_mask"] = [1] + [0] * (len(env.action_names) - 1)
            assert as_lists(observations[agent]) == expected
            assert env.observation_space(agent).contains(observations[agent])
            assert infos[agent] == {"asked": is_asked, "illegal_actions": 0}
        assert (env.state() == aec.state()).all()

    observations, infos = env.reset(seed=5)
    rewards = aec.rewards
    for action in questions(aec):
        assert_agree()
        assert rewards == aec.rewards
        actions = dict.fromkeys(env.agents, "ignored") | {aec.agent_selection: action}
        observations, rewards, terminations, truncations, infos = env.step(actions)
        assert set(terminations.values()) == {not env.agents}
        assert not any(truncations.values())
    assert_agree()
    assert (rewards, env.outcome, env.agents) == (aec.rewards, aec.outcome, [])
    assert env.record() == aec.record()
    assert env.seat("player_1").view == aec.seat("player_1").view


def test_twins_look_the_same(game):
    compared = 0
    for seed in range(30):
        aec = play(dealt(game, seed, num_players=3), 3 * seed, seed)
        seat = seed % 3
        twin = twin_of(aec, seat, random.Random(seed), same_chance=True)
        if aec.outcome or not aec.observe(aec.agent_selection)["action_mask"][PASS]:
            continue
        given = []
        for inner in aec, twin:
            env = ParallelCardEnv(inner)
            env.agents, agent = list(inner.agents), inner.agents[seat]
            observations, *rest = env.step(dict.fromkeys(env.agents, PASS))
            given.append((as_lists(observations[agent]), *(part[agent] for part in rest)))
        cards = [vars(inner.states.view(seat)).get("hand") for inner in (aec, twin)]
        if cards[0] == cards[1] and not aec.outcome:  # or else the pass led to a draw
            assert given[0] == given[1]
            compared += (aec.state() != twin.state()).any()
    assert compared >= 10


def test_skip_forced_asks_only_for_choices_and_loses_no_reward():
    env = kabooenv.parallel_env(
        skip_forced=True, num_players=2, rounds=3, max_turns=6, reward="score", **LEARNER
    )
    observations, _ = env.reset(seed=1)
    steps = total = 0
    while env.agents:
        observations, rewards, *_, infos = env.step(sample(env, observations))
        steps, total = steps + 1, total + rewards["player_0"]
        for agent in env.agents:
            assert (observations[agent]["action_mask"].sum() > 1) == infos[agent]["asked"]
    record = env.record()
    assert steps < len(record.actions)
    assert total == pytest.approx(sum(aec.rewards["player_0"] for aec in record.positions()))
    with pytest.raises(ValueError, match=r"skip_forced .*memory"):
        kabooenv.parallel_env(skip_forced=True, memory="faces")


def test_what_a_step_returns_is_the_callers(game):
    env = game.make_parallel_env()
    observations, _ = env.reset(seed=0)
    first = env.step(sample(env, observations))
    kept = pickle.dumps(first)
    second = env.step(sample(env, first[0]))
    assert pickle.dumps(first) == kept
    second[1]["player_0"] = second[4]["player_0"]["illegal_actions"] = 9
    _, rewards, *_, infos = env.step(sample(env, second[0]))
    assert rewards["player_0"] == infos["player_0"]["illegal_actions"] == 0


@pytest.mark.parametrize(
    "make", [copy.deepcopy, ParallelCardEnv.clone, lambda env: pickle.loads(pickle.dumps(env))]
)
def test_a_copy_goes_on_by_itself(game, make):
    env = game.make_parallel_env(max_turns=5)
    observations, _ = env.reset(seed=0)
    made, played = make(env), []
    while env.agents:
        played.append(sample(env, observations))
        observations, *_ = env.step(played[-1])
    for actions in played:
        made.step(actions)
    assert made.outcome == env.outcome


def test_mistakes_are_named_and_change_nothing():
    env = kabooenv.parallel_env(render_mode="ansi")
    with pytest.raises(RuntimeError, match="call reset"):
        env.step({})
    env.reset(seed=0)
    for actions in {"player_1": 1}, [1, 0, 0, 0], 1:
        with pytest.raises(ValueError, match="an action for player_0, who is asked"):
            env.step(actions)
    with pytest.raises(ValueError, match=r"player_0: pass \(0\) is not legal"):
        env.step({"player_0": PASS})
    assert env.record().actions == ()
    assert "player_0 is asked" in env.render()


def test_supersuit_makes_a_vector_environment_of_it(game):
    env = game.make_parallel_env(num_players=2, max_turns=4, **LEARNER)
    vector = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(env), 3)
    observations, _ = vector.reset(seed=0)
    own, _ = env.reset(seed=0)
    ended = 0
    for _ in range(150):
        for seat, agent in enumerate(env.agents):
            assert (observations["observation"][seat] == own[agent]["observation"]).all()
        actions = np.array([mask.nonzero()[0][-1] for mask in observations["action_mask"]])
        observations, rewards, terminations, *_ = vector.step(actions)
        own, paid, *_ = env.step(dict(zip(env.agents, actions, strict=False)))
        assert rewards[:2].tolist() == list(paid.values())
        if terminations[0]:
            ended += 1
            own, _ = env.reset()
    assert ended >= 2

"""Our vector environments against their libraries' own, over the single environment."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import agents
import kabooenv

SEEDS = [5, 6, 7, 8]
SHORT = {"num_players": 3, "max_turns": 6}
# Gymnasium's TimeLimit tells no result, and a DummyVecEnv logs no episode.
OURS_ALONE = {"win_share", "_win_share", "score", "_score", "is_success", "episode"}
DECK = list(kabooenv.Rules().cards)[::-1]


def gym_id(game):
    return f"cardtable/{game.title.replace(' ', '')}-v{game.version}"


def any_action(masks, rng):
    return (rng.random(np.shape(masks)) * masks).argmax(-1)


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert theirs.keys() <= ours.keys() <= theirs.keys() | OURS_ALONE
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, tuple | list) or np.asarray(theirs).dtype == object and np.ndim(theirs):  # noqa: RUF021
        for own, other in zip(ours, theirs, strict=True):
            assert_same(own, other)
    else:
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("limit", [None, 3])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_make_vec_is_a_sync_vector_env(game, mode, limit):
    settings = {**SHORT, "max_episode_steps": limit}
    ours = gymnasium.make_vec(gym_id(game), 4, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(gym_id(game), 4, "sync", {"autoreset_mode": mode}, **settings)
    for space in ("observation_space", "action_space"):
        assert getattr(ours, space) == getattr(theirs, space)
    assert_same(ours.reset(seed=SEEDS), theirs.reset(seed=SEEDS))
    rng, ended = np.random.default_rng(0), 0
    for _ in range(40):
        assert_same(ours.call("action_masks"), theirs.call("action_masks"))
        actions = any_action(ours.action_masks(), rng)
        step, expected = ours.step(actions), theirs.step(actions)
        assert_same(step[: 4 if limit else 5], expected[: 4 if limit else 5])
        done = step[2] | step[3]
        ended += done.sum()
        if mode is AutoresetMode.DISABLED and done.any():
            with pytest.raises(RuntimeError, match="reset_mask"):
                ours.step(actions)
            assert_same(*(env.reset(options={"reset_mask": done}) for env in (ours, theirs)))
    assert ended >= 8
    assert_same(ours.reset(), theirs.reset())


def test_gymnasiums_wrappers_take_it_and_count_every_step(game):
    env = gymnasium.make_vec(gym_id(game), 1, **SHORT)
    env = wrappers.RecordEpisodeStatistics(wrappers.NormalizeObservation(env))
    env.reset(seed=0)
    learners, lengths = env.unwrapped.learners, []
    while len(lengths) < 4:
        if env.step(env.unwrapped.action_masks().argmax(axis=1))[2]:
            lengths.append(learners.steps[0])
    assert list(env.length_queue) == lengths


def test_attributes_are_each_games_own():
    env = gymnasium.make_vec("cardtable/Kaboo-v0", 2, render_mode="ansi")
    env.reset(seed=0, options={"deck": DECK})
    env.set_attr("label", ["a", "b"])
    assert env.get_attr("label") == env.call("get_wrapper_attr", "label") == ("a", "b")
    assert env.get_attr("action_space") == (env.single_action_space,) * 2
    assert ["Kaboo" in text for text in env.render()] == [True, True]
    assert [env.learners.states.games["face"][row, 0] for row in (0, 1)] == [51, 51]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda env: env.reset(seed=[1]), "list of seeds must have 2"),
        (lambda env: env.reset(seed=[1, -1]), "seed must be"),
        (lambda env: env.reset(options={"reset_mask": [0, 1]}), "reset_mask must be 2 booleans"),
        (lambda env: env.reset(seed=3, options={"deck": ["AS"]}), "whole deck"),
        (lambda env: env.reset(options="deck"), "options must be a dict"),
        (lambda env: env.set_attr("label", [1]), "one for each"),
    ],
)
def test_a_wrong_call_changes_nothing(call, message):
    env, twin = (gymnasium.make_vec("cardtable/Kaboo-v0", 2) for _ in range(2))
    assert_same(env.reset(seed=0), twin.reset(seed=0))
    with pytest.raises(ValueError, match=message):
        call(env)
    assert_same(env.reset(), twin.reset())


@pytest.mark.parametrize("limit", [None, 3])
def test_sb3_env_is_a_dummy_vec_env(game, limit):
    vec_env = pytest.importorskip("stable_baselines3.common.vec_env")
    settings, rng = {**SHORT, "max_episode_steps": limit}, np.random.default_rng(0)
    ours = agents.sb3_env(game.name, 4, SEEDS, **settings)
    theirs = vec_env.DummyVecEnv([lambda: gymnasium.make(gym_id(game), **settings)] * 4)
    theirs.seed(SEEDS[0])
    for env in (ours, theirs):
        env.set_options([{"deck": list(game.rules().cards)}, {}, {}, {}])
        env.set_attr("label", 0)
        env.set_attr("label", 1, indices=[2])
    assert ours.get_attr("label") == [0, 0, 1, 0] == theirs.get_attr("label")
    assert (ours.has_attr("action_masks"), ours.has_attr("nothing")) == (True, False)
    for _ in range(2):  # the second time, the seeds and the options are spent
        assert_same(ours.reset(), theirs.reset())
        for _ in range(25):
            assert_same(*(env.env_method("action_masks", indices=[3, 1]) for env in (ours, theirs)))
            actions = any_action(ours.action_masks(), rng)
            assert_same(ours.step(actions), theirs.step(actions))
            assert ours.reset_infos == theirs.reset_infos
    assert_same(*(env.env_method("reset", seed=9, indices=1) for env in (ours, theirs)))


@pytest.mark.parametrize("limit", [None, 2])
def test_sb3_env_logs_episodes_as_a_monitor_does(limit):
    vec_env = pytest.importorskip("stable_baselines3.common.vec_env")
    options = {**SHORT, "reward": "score", "rounds": 2, "max_episode_steps": limit}
    ours, inner = (agents.sb3_env("kaboo", 4, 0, **options) for _ in range(2))
    theirs, ended = vec_env.VecMonitor(inner, info_keywords=("win_share", "score")), 0
    assert_same(ours.reset(), theirs.reset())
    for _ in range(60):
        actions = ours.action_masks().argmax(axis=1)
        for own, other in zip(ours.step(actions)[3], theirs.step(actions)[3], strict=True):
            assert ("episode" in own) == ("episode" in other)
            if "episode" in own:
                logged, ended = [own["episode"][key] for key in "rl"], ended + 1
                assert logged == pytest.approx([other["episode"][key] for key in "rl"], abs=1e-5)
                assert own["is_success"] == own["win_share"]
    assert ended >= 4


def test_a_monitor_gets_the_result_of_a_game_that_a_wrapper_cuts_short():
    monitor = pytest.importorskip("stable_baselines3.common.monitor")
    env = gymnasium.make("cardtable/Kaboo-v0", max_episode_steps=1)
    env = monitor.Monitor(env, info_keywords=("win_share", "score"))
    env.reset(seed=0)
    assert env.step(env.unwrapped.action_masks().argmax())[4]["episode"]["win_share"] == 0


def test_a_game_that_nobody_wins_pays_a_loss():
    env = gymnasium.make("cardtable/KungFood-v1", num_players=2, max_turns=1, starting_ki=500)
    env.reset(seed=0)
    while not (step := env.step(env.action_masks().argmax()))[2]:
        pass
    assert (step[1], step[4]["win_share"]) == (-1, 0)


def test_a_class_starts_afresh_when_a_seed_is_repeated():
    class Counting:
        calls = 0

        def act(self, seat):
            self.calls += 1
            return seat.legal_actions[self.calls % len(seat.legal_actions)]

    env, games = (
        gymnasium.make("cardtable/Kaboo-v0", num_players=2, max_turns=9, opponents=Counting),
        [],
    )
    for _ in range(3):
        games.append([env.reset(seed=0)[0]])
        while not (step := env.step(env.action_masks().argmax()))[2]:
            games[-1].append(step[0])
    assert_same(games[1:], games[:2])

"""The Gymnasium environments and the SB3 VecEnv."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import agents
from cardtable.core.registry import GAMES
from cardtable.gym_ids import SHIPPED
from tests.processes import python

IDS = {"kaboo": "cardtable/Kaboo-v0", "kungfood": "cardtable/KungFood-v1"}


def any_legal(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(-1)


def test_the_ids_work_after_the_import_of_cardtable_alone():
    make = "gymnasium.make('cardtable/KungFood-v1').action_space"
    script = f"import sys, cardtable, gymnasium; print('agents' in sys.modules, {make}.settings)"
    settings = {"observation": "float", "actions": "sensible", "memory": "perfect"}
    assert python("-c", script).strip() == f"False {settings}"
    assert {name: GAMES[name].title for name in SHIPPED} == SHIPPED


def test_a_fork_goes_on_as_its_games_do(game):
    env = gymnasium.make_vec(IDS[game.name], 4, opponents=["heuristic", "random"])
    env.reset(seed=0)
    games, rows = env.learners, [2, 2, 0]
    fork = games.joined([games.fork(np.array(rows[:2])), games.fork(np.array(rows[2:]))])
    for _ in range(10):
        actions = games.action_masks().argmax(axis=1)
        rewards = games.step(actions, deal_again=False)[0]
        assert np.array_equal(fork.step(actions[rows], deal_again=False)[0], rewards[rows])
        assert np.array_equal(fork.observations(), games.observations()[rows])


def test_one_pass_of_a_compiled_bot_plays_as_turn_by_turn_does(game):
    quick, slow = (gymnasium.make_vec(IDS[game.name], 8, max_turns=8) for _ in range(2))
    for env in quick, slow:
        env.reset(seed=0)
    slow.learners.keep_histories()
    rng = np.random.default_rng(0)
    for _ in range(40):
        actions = any_legal(quick.action_masks(), rng)
        assert all(map(np.array_equal, quick.step(actions)[:4], slow.step(actions)[:4]))


def test_check_env(game):
    check_env(gymnasium.make(IDS[game.name], num_players=3, illegal_action="first_legal"))


def test_the_learner_has_any_seat_and_only_real_choices(game):
    env, rng, seats = gymnasium.make(IDS[game.name], num_players=3), np.random.default_rng(0), set()
    for seed in range(15):
        observation, info = env.reset(seed=seed)
        seats.add(info["seat"])
        terminated, earned = False, 0
        while not terminated:
            assert env.action_masks().sum() > 1
            assert observation in env.observation_space
            observation, reward, terminated, _, info = env.step(any_legal(env.action_masks(), rng))
            earned += reward
        assert earned == pytest.approx((3 * info["win_share"] - 1) / 2)
    assert seats == {0, 1, 2}
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)


def test_rewards_earned_while_others_move_reach_the_learner():
    env = gymnasium.make(IDS["kaboo"], num_players=2, rounds=4, reward="score")
    rng = np.random.default_rng(0)
    for seed in range(5):
        env.reset(seed=seed)
        terminated, earned = False, 0
        while not terminated:
            _, reward, terminated, _, info = env.step(any_legal(env.action_masks(), rng))
            earned += reward
        others = env.learners.states.scores[0].sum() - info["score"]
        assert earned == pytest.approx((others - info["score"]) / 20, abs=1e-4)


def test_an_illegal_action_changes_nothing_and_a_copy_keeps_the_game(game):
    env = gymnasium.make(IDS[game.name])
    env.reset(seed=1)
    twin, mask = copy.deepcopy(env), env.action_masks()
    with pytest.raises(
        ValueError, match=r"not legal now.*action_masks\(\).*MaskablePPO.*illegal_action="
    ):
        env.step(mask.argmin())
    assert env.step(mask.argmax())[0].tolist() == twin.step(mask.argmax())[0].tolist()


def test_the_vector_environment_and_the_vecenv_play_the_same_games(game):
    pytest.importorskip("stable_baselines3")
    settings = {"num_players": 2, "opponents": ["random", "heuristic"], "max_turns": 12}
    vector = gymnasium.make_vec(IDS[game.name], 16, autoreset_mode="SameStep", **settings)
    vecenv = agents.sb3_env(game.name, 16, seed=4, **settings)
    assert np.array_equal(vector.reset(seed=4)[0], vecenv.reset())
    rng, ended = np.random.default_rng(0), 0
    for _ in range(60):
        assert np.array_equal(vector.action_masks(), vecenv.env_method("action_masks"))
        actions = any_legal(vector.action_masks(), rng)
        observation, reward, done, _, info = vector.step(actions)
        *theirs, infos = vecenv.step(actions)
        assert all(map(np.array_equal, (observation, reward, done), theirs))
        assert observation in vector.observation_space
        for row in np.flatnonzero(done):
            ended += 1
            assert np.array_equal(info["final_obs"][row], infos[row]["terminal_observation"])
            assert vector.layout["question"].read(info["final_obs"][row])[-1] == 1
            assert reward[row] == 2 * info["final_info"]["win_share"][row] - 1
    assert ended > 16


def test_each_game_draws_its_opponent_from_the_pool():
    made = []

    def bot(label):
        class Labelled:
            def __init__(self):
                made.append(label)

            def act(self, seat):
                return seat.legal_actions[0]

        return Labelled

    env = gymnasium.make(IDS["kaboo"], num_players=2, max_turns=2, opponents=[bot("a"), bot("b")])
    for seed in range(20):
        env.reset(seed=seed)
        while not env.step(env.action_masks().argmax())[2]:
            pass
    assert len(made) == 20
    assert set(made) == {"a", "b"}


def test_a_game_that_ends_before_a_choice_is_dealt_again():
    one_turn = gymnasium.make_vec(IDS["kaboo"], 64, num_players=8, max_turns=1, opponents="random")
    one_turn.reset(seed=0)
    assert one_turn.learners.unplayed > 0
    assert (one_turn.action_masks().sum(axis=1) > 1).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"opponents": []}, "at least one"), ({"opponents": "x"}, "no bot"), ({"joker": 1}, "joker")],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make(IDS["kaboo"], **settings)

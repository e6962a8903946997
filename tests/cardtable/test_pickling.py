"""Copies and pickles of every kind of environment. Those of earlier releases are in `release/`."""

import copy
import io
import lzma
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import agents
import kabooenv
from cardtable import pickling, upgrade
from cardtable.core.state_array import StateArray
from tests.playing import dealt, play
from tests.processes import python

SHORT = {"num_players": 2, "max_turns": 6}
COPIERS = [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))]
# Of the second release: a dict with a wrapped environment, twice, that has a class as its opponent.
NESTED = Path(__file__).with_name("nested.pickle.xz")


def aec(seed):
    env = kabooenv.env(**SHORT, render_mode="ansi")
    env.reset(seed)
    return env


def parallel(seed):
    env = kabooenv.parallel_env(**SHORT, skip_forced=True)
    env.reset(seed)
    return env


def batch(seed):
    return kabooenv.batch(3, seed, skip_forced=True, observation="float", **SHORT)


def gym(seed):
    env = gymnasium.make("cardtable/Kaboo-v0", opponents=["heuristic", "random"], **SHORT)
    env.reset(seed=seed)
    return env


def vector(seed):
    env = gymnasium.make_vec("cardtable/Kaboo-v0", 3, **SHORT)
    env.reset(seed=seed)
    return env


def sb3(seed):
    pytest.importorskip("stable_baselines3")
    env = agents.sb3_env("kaboo", 3, seed, **SHORT)
    env.reset()
    return env


KINDS = [aec, parallel, batch, gym, vector, sb3]


def states_of(env):
    return getattr(env, "aec_env", getattr(env, "learners", env)).states


def step(env):
    """Plays the last legal actions, deals again where it must, and returns the games."""
    states = states_of(env)
    masks = states.action_masks()
    actions = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
    if len(states) > 1:
        env.step(actions)
    elif states.over[0]:
        env.reset()
    else:
        env.step(dict.fromkeys(env.agents, actions[0]) if hasattr(env, "aec_env") else actions[0])
    return states_of(env).games.tobytes()


@pytest.mark.parametrize("copier", COPIERS, ids=["deepcopy", "pickle"])
@pytest.mark.parametrize("make", KINDS)
def test_a_copy_of_a_seeded_environment_plays_the_same_for_ever(make, copier):
    env = make(1)
    step(env)
    env.note = {"mine": env}
    twin = copier(env)
    assert twin.note["mine"] is twin
    assert [step(twin) for _ in range(100)] == [step(env) for _ in range(100)]


@pytest.mark.parametrize("make", KINDS)
def test_copies_of_an_unseeded_one_end_its_games_alike_and_then_deal_apart(make):
    env = make(None)
    twin = pickle.loads(pickle.dumps(env))
    assert step(env) == step(twin)
    ours, theirs = ([step(each) for _ in range(150)] for each in (env, twin))
    assert ours[-1] != theirs[-1]


def test_supersuits_copies_deal_apart():
    supersuit = pytest.importorskip("supersuit")
    copies = supersuit.pettingzoo_env_to_vec_env_v1(parallel(None))
    copies = supersuit.concat_vec_envs_v1(copies, 8)
    assert len(np.unique(copies.reset()[0]["observation"], axis=0)) > 4


@pytest.mark.parametrize("make", [*KINDS, lambda seed: play(aec(seed), 5).seat("player_0")])
def test_a_pickle_names_only_what_cannot_move(make):
    named = set()

    class Watching(pickle.Unpickler):
        def find_class(self, module, name):
            if module.partition(".")[0] in pickling.OUR_PACKAGES:
                named.add(f"{module}.{name}")
            return super().find_class(module, name)

    env = make(1)
    if make in KINDS:
        step(env)
    Watching(io.BytesIO(pickle.dumps(env))).load()
    assert named - {"cardtable.actions.ActionSpace"} == {"cardtable.pickling.restore"}
    libraries = {"_cumulative_rewards", "_skip_agent_selection", "_np_random", "_np_random_seed"}
    libraries |= {"_seeds", "_options", "_next_seed", "_actions"}  # a VecEnv's
    rest = (*env.__reduce__(), None)[2] or {}
    assert {name for name in rest if name.startswith("_")} <= libraries


def test_a_seat_keeps_its_words(game):
    seat = play(dealt(game), 12).seat("player_1", ["a", "b", "c", "d"])
    for copier in COPIERS:
        twin = copier(seat)
        assert (twin.view, twin.text(), twin.history()) == (seat.view, seat.text(), seat.history())


class Counting(kabooenv.raw_env):
    def __init__(self, start):
        super().__init__(**SHORT)
        self._count = start


def test_a_users_subclass_stays_one():
    twin = pickle.loads(pickle.dumps(Counting(7)))
    assert (type(twin), twin._count, twin.rules) == (Counting, 7, kabooenv.Rules(**SHORT))


def test_games_open_after_their_fields_have_moved():
    states = play(dealt(kabooenv.GAME), 9).states.copy()
    names = states.games.dtype.names[::-1]
    stored = np.zeros(1, [(name, states.games.dtype[name]) for name in names])
    for name in names:
        stored[name] = states.games[name]
    again = StateArray.from_data(states.rules, stored, states.deal_ids, None, None)
    assert again.games.tobytes() == states.games.tobytes()


class Turns:
    """The opponent in `NESTED`, which must keep its count."""

    calls = 0

    def act(self, seat):
        self.calls += 1
        return seat.legal_actions[self.calls % len(seat.legal_actions)]


def test_an_old_pickle_is_refused_until_it_is_upgraded_with_all_around_it(tmp_path):
    old, new = tmp_path / "old.pickle", tmp_path / "new.pickle"
    old.write_bytes(lzma.decompress(NESTED.read_bytes()))
    with pytest.raises(ValueError, match=r"python -m cardtable\.upgrade"):
        pickle.loads(old.read_bytes())
    python("-m", "cardtable.upgrade", old, new)
    saved = pickle.loads(new.read_bytes())
    env, seen = saved["env"], []
    assert env is saved["again"][0]
    for _ in saved["to_come"]:
        observation, _, terminated, *_ = env.step(env.unwrapped.action_masks().argmax())
        seen.append(int(observation.sum()))
        if terminated:
            env.reset()
    assert seen == saved["to_come"]
    remade = env.unwrapped.spec.make()
    assert (remade.rules.game.id, remade.observation_space.dtype) == ("kungfood-v0", np.int8)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "EOFError"), (b"text", "UnpicklingError"), (b"c__main__\nGone\n.", "in the program")],
)
def test_what_cannot_be_upgraded_leaves_no_file(tmp_path, content, cause):
    (tmp_path / "old").write_bytes(content)
    with pytest.raises(SystemExit, match=cause):
        upgrade.main([tmp_path / "old", tmp_path / "new"])
    assert not (tmp_path / "new").exists()

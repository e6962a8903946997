"""The batch. That it agrees with the environment is in `test_properties.py`."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pytest

ARRAYS = ["observation", "action_mask", "player", "rewards", "done", "winners", "scores", "seeds"]


def contents(batch):
    return {name: getattr(batch, name).tolist() for name in [*ARRAYS, "ended_by"]}


def run(batch, steps=100):
    for _ in range(steps):
        batch.step(batch.random_actions())
    return contents(batch)


@pytest.fixture
def make(game):
    """Makes a batch of games so short that all are dealt again within `run`."""
    return partial(game.make_batch, size=13, seed=0, max_turns=3)


@pytest.mark.parametrize("threads", [2, 5, 64])
def test_threads_give_the_same_games(make, threads):
    assert run(make(threads=threads)) == run(make())


def test_threads_that_share_many_parts_name_the_first_illegal_game(make):
    batch, alone = make(size=3000, threads=3), make(size=3000)
    for _ in range(20):
        batch.step(batch.random_actions())
        alone.step(alone.random_actions())
    actions = batch.random_actions()
    actions[[1700, 2999]] = -1
    with pytest.raises(ValueError, match=r"^game 1700: "):
        batch.step(actions)
    assert batch.states.games.tobytes() == alone.states.games.tobytes()
    assert np.array_equal(batch.observation, alone.observation)


def test_a_game_does_not_depend_on_the_size_of_the_batch(make):
    assert make(size=3).seeds.tolist() == make().seeds[:3].tolist()


def test_neighbouring_seeds_share_no_games(make):
    seeds = []
    for seed in range(3):
        batch = make(seed=seed)
        seeds += batch.seeds.tolist()
        for _ in range(100):
            batch.step(batch.random_actions())
            seeds += batch.seeds[batch.done].tolist()
    assert len(set(seeds)) == len(seeds) > 3 * 13 * 2


def test_reset_starts_afresh(make):
    batch = make(seed=5)
    run(batch)
    batch.reset(0)
    assert contents(batch) == contents(make())
    assert run(batch) == run(make())


def test_reset_without_a_seed_goes_on_from_the_last(make):
    one, other = make(), make()
    one.reset()
    other.reset()
    assert contents(one) == contents(other) != contents(make())


def test_arrays_are_refilled_in_place(make):
    batch = make()
    arrays = {name: getattr(batch, name) for name in ARRAYS}
    run(batch)
    batch.reset(1)
    assert all(getattr(batch, name) is array for name, array in arrays.items())


def test_random_actions_have_their_own_stream(make):
    one, other = make(), make()
    for _ in range(100):
        actions = one.random_actions()
        one.step(actions)
        other.step(actions)
    assert contents(one) == contents(other)


def test_random_actions_are_uniform(make):
    batch = make(size=1)
    while batch.action_mask.sum() < 4:
        batch.step(batch.random_actions())
    legal = batch.action_mask[0] == 1
    draws = [batch.random_actions()[0] for _ in range(200 * legal.sum())]
    counts = np.bincount(draws, minlength=len(legal))
    assert not counts[~legal].any()
    assert counts[legal] == pytest.approx(200, abs=60)


def with_an_illegal_action(batch, *rows):
    actions = batch.random_actions()
    actions[list(rows)] = batch.action_mask[list(rows)].argmin(axis=1)
    return actions


def test_an_illegal_action_names_its_game_and_no_game_moves(make):
    batch = make()
    before = contents(batch), batch.states.games.tobytes()
    with pytest.raises(ValueError, match=r"^game 11: .* is not legal now; the legal actions are"):
        batch.step(with_an_illegal_action(batch, 11, 12))
    assert (contents(batch), batch.states.games.tobytes()) == before


def test_writing_to_the_mask_makes_nothing_legal(make):
    batch = make()
    actions = with_an_illegal_action(batch, 4)
    batch.action_mask[:] = 1
    with pytest.raises(ValueError, match=r"^game 4"):
        batch.step(actions)


def test_first_legal_mends_each_illegal_action(make):
    lenient, careful = make(illegal_action="first_legal"), make()
    rows = [0, 1, 12]
    actions = with_an_illegal_action(lenient, *rows)
    lenient.step(actions)
    assert not careful.action_mask[rows, actions[rows]].any()
    actions[rows] = careful.action_mask[rows].argmax(axis=1)
    careful.step(actions)
    assert contents(lenient) == contents(careful)


@pytest.mark.parametrize("mode", ["raise", "first_legal"])
@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([0] * 12, r"13 whole numbers, one for each game, not int64 of shape \(12,\)"),
        (np.zeros((13, 1), int), r"shape \(13, 1\)"),
        (np.zeros(13), "not float64"),
        (np.zeros(13, bool), "not bool"),
        (None, "13 whole numbers"),
        ([-1] * 13, "game 0: -1 is not an action"),
        ([257] * 13, "game 0: 257 is not an action"),
        (np.full(13, 2**63 + 1, np.uint64), f"game 0: {2**63 + 1} is not an action"),
    ],
)
def test_what_is_not_an_action_for_each_game(make, mode, actions, message):
    with pytest.raises(ValueError, match=message):
        make(illegal_action=mode).step(actions)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("size", 0, "size must be a whole number of 1 or more, not 0"),
        ("size", 2.5, "size must be a whole number"),
        ("size", 10**13, "size is too large: 10,000,000,000,000 games need"),
        ("threads", 0, "threads must be a whole number from 1 to 1,024, not 0"),
    ],
)
def test_a_bad_size_or_thread_count(make, name, value, message):
    with pytest.raises(ValueError, match=message):
        make(**{name: value})


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_keeps_the_games_and_shares_nothing(make, copier):
    batch = make(threads=2)
    before, twin = run(batch, 10), copier(batch)
    after = run(twin)
    assert contents(batch) == before
    assert run(batch) == after


def test_a_forked_worker_goes_on_with_a_batch_whose_threads_have_run(make):
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("this system cannot fork")
    context, batch = multiprocessing.get_context("fork"), make(threads=2)
    run(batch, 10)
    ours, theirs = context.Pipe()
    worker = context.Process(target=lambda: theirs.send(run(batch)), daemon=True)
    worker.start()
    assert ours.poll(120), "the worker hangs"
    assert ours.recv() == run(batch)
    worker.join()


def test_a_spawned_worker_goes_on_with_a_batch(make):
    batch = make(threads=2)
    run(batch, 10)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(run, batch).result() == run(batch)


def test_a_state_is_under_a_kilobyte(game):
    assert game.engine.STATE.itemsize < 1024

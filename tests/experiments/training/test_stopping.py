"""A run loses nothing, and saves no garbage, however it is stopped or taken up again."""

import dataclasses
import errno
import json
import random

import numpy as np
import pytest
import safetensors.numpy
import torch

import agents
import kabooenv
from agents import description
from agents.network import weights
from experiments.training import checkpoint, curve, folder, run
from experiments.training.env import TrainingEnv
from experiments.training.exploit import Exploit, exploit
from experiments.training.muon import Muon
from experiments.training.run import train
from experiments.training.settings import Training

RULES = kabooenv.Rules(num_players=2)
TINY = {"games": 32, "rollout": 8, "minibatch": 128, "curve_games": 16, "checkpoints": 2}


@pytest.fixture(autouse=True)
def _no_plots(monkeypatch):
    """A plot takes longer than the rest of these runs."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, file, **__: file.write(b"x"))


def after(monkeypatch, owner, name, call, then):
    """Makes the `call`th call of a function end with `then`. Returns a list of the calls."""
    function, calls = getattr(owner, name), []

    def counted(*arguments, **keywords):
        result = function(*arguments, **keywords)
        calls.append(arguments)
        if len(calls) == call:
            then(*arguments)
        return result

    monkeypatch.setattr(owner, name, counted)
    return calls


def ctrl_c(*_):
    raise KeyboardInterrupt


def files(path):
    found = (file for file in path.rglob("*") if file.is_file() and file.name != ".lock")
    return {file: (file.stat().st_mtime_ns, file.read_bytes()) for file in found}


def rewrite(path, change):
    with safetensors.safe_open(path, "numpy") as file:
        metadata = file.metadata()
    tensors = safetensors.numpy.load(path.read_bytes())
    change(tensors, metadata)
    path.write_bytes(safetensors.numpy.save(tensors, metadata))


@pytest.mark.parametrize(("games", "minibatch", "updates"), [(43, 128, 1), (1, 2, 1), (11, 8, 4)])
def test_no_minibatch_is_short(tmp_path, monkeypatch, games, minibatch, updates):
    calls = after(monkeypatch, run.ppo.VinePPO, "_step", 0, None)
    train(
        Training(
            RULES, tmp_path, 1, **TINY | {"games": games, "rollout": 3, "minibatch": minibatch}
        )
    )
    assert [len(call[1].features) for call in calls] == [games * 3 // updates] * updates


@pytest.mark.parametrize("number", [torch.nan, torch.inf])
def test_a_run_that_diverges_keeps_its_last_good_state(tmp_path, monkeypatch, number):
    def poison(optimiser):
        optimiser.param_groups[0]["params"][0].data.fill_(number)

    settings = Training(RULES, tmp_path, 2048, **TINY)
    after(monkeypatch, Muon, "step", 6, poison)
    with pytest.raises(ValueError, match="diverged: the update after step 512"):
        train(settings)
    assert checkpoint.read(settings)[1].steps == 512
    for path in tmp_path.rglob("*.safetensors"):
        assert all(np.isfinite(x).all() for x in safetensors.numpy.load_file(path).values())


@pytest.mark.parametrize(
    ("owner", "name", "call", "kept"),
    [
        (Muon, "step", 3, 256),
        (curve, "win_rate", 1, 0),
        (curve, "win_rate", 4, 512),
        (curve, "win_rate", 5, 1024),
        (checkpoint, "write_tensors", 3, 1024),
        (weights, "save", 5, 1024),
        (weights, "save", 6, 1024),
    ],
)
def test_ctrl_c_at_any_moment_loses_no_update_and_no_point(
    tmp_path, monkeypatch, owner, name, call, kept
):
    settings = Training(RULES, tmp_path, 1024, tables=(2, 3), **TINY)
    after(monkeypatch, owner, name, call, ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        train(settings)
    assert getattr(checkpoint.read(settings)[1], "steps", 0) == kept
    points = [(steps, players) for steps in (0, 512, 1024) for players in (2, 3)]
    assert [point[:2] for point in train(settings).curve] == points
    assert len((tmp_path / "curve.csv").read_text().splitlines()) == 1 + len(points)
    assert weights.read(tmp_path / "weights.safetensors", RULES).steps == 1024
    assert len(list((tmp_path / "snapshots").iterdir())) == 3


@pytest.mark.parametrize(("owner", "name"), [(TrainingEnv, "step_wait"), (Muon, "step")])
def test_imitation_goes_on_as_if_it_had_never_stopped(tmp_path, monkeypatch, owner, name):
    whole = Training(RULES, tmp_path / "whole", 1, teacher="heuristic", demonstrations=640, **TINY)
    train(whole)
    stopped = dataclasses.replace(whole, out=tmp_path / "stopped")
    asked = after(monkeypatch, TrainingEnv, "teachers_choices", 0, None)
    after(monkeypatch, owner, name, 7, ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        train(stopped)
    assert checkpoint.read(stopped)[1].imitation.updates == (6 if owner is Muon else 0)
    train(stopped)
    assert len(asked) == 640 // 32
    first = (folder.snapshot_path(settings.out, 0) for settings in (whole, stopped))
    assert len({weights.read(path, RULES).layers.tobytes() for path in first}) == 1


def test_demonstrations_from_games_that_do_not_replay_are_taken_again(tmp_path, monkeypatch):
    rng = random.Random(0)

    def unseeded(seat):
        return rng.choice(seat.legal_actions)

    settings = Training(
        RULES,
        tmp_path,
        1,
        eval_opponent=unseeded,
        same_bots=True,
        teacher="heuristic",
        demonstrations=96,
        **TINY,
    )
    asked = after(monkeypatch, TrainingEnv, "teachers_choices", 0, None)
    after(monkeypatch, Muon, "step", 1, ctrl_c)
    after(monkeypatch, Muon, "step", 2, ctrl_c)
    for expected in (3, 6):
        with pytest.raises(KeyboardInterrupt):
            train(settings)
        assert len(asked) == expected


def test_work_is_saved_as_it_goes_in_case_of_a_kill(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "SAVE_SECONDS", 0)
    saved = after(monkeypatch, checkpoint, "write", 0, None)
    train(Training(RULES, tmp_path, 1024, teacher="heuristic", demonstrations=64, **TINY))
    states = [state for _, state in saved]
    assert [state.imitation.updates for state in states if state.imitation] == [0, 0, 1, 2, 3, 4, 5]
    assert {state.steps for state in states} == {0, 256, 512, 768, 1024}


def test_a_folder_has_one_run_at_a_time(tmp_path):
    settings, refusals = Training(RULES, tmp_path, 256, **TINY), []

    def start_another(_):
        with pytest.raises(ValueError, match="in use by another run") as caught:
            train(settings)
        refusals.append(caught)

    (tmp_path / ".weights.safetensors.1.partial").touch()
    train(settings, start_another)
    assert len(refusals) == 2
    assert not list(tmp_path.glob("*.partial"))


def test_a_finished_run_changes_no_file_when_it_is_run_again(tmp_path):
    settings = Exploit("random", Training(RULES, tmp_path, 256, **TINY), test_games=16)
    exploit(settings)
    rewrite(tmp_path / "weights.safetensors", lambda _, metadata: metadata.pop("actions"))
    before = files(tmp_path)
    exploit(
        dataclasses.replace(settings, training=dataclasses.replace(settings.training, threads=2))
    )
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda tensors, _: tensors["core.bias"].fill(np.nan), "'core.bias' is not finite"),
        (lambda tensors, _: tensors.pop("core.bias"), "is damaged"),
        (lambda tensors, _: tensors.update({"core.bias/exp_avg": np.zeros(1)}), "is damaged"),
        (lambda _, metadata: metadata.update(steps="-1"), "is damaged"),
        (lambda _, metadata: metadata.update(curve='[[0, 2, "x", 0, 1]]'), "is damaged"),
        (lambda _, metadata: metadata.update(run="[]"), "is damaged"),
        (lambda _, metadata: metadata.update(imitation_updates="1"), "is damaged"),
    ],
)
def test_a_damaged_checkpoint_is_refused_by_name(tmp_path, change, cause):
    settings = Training(RULES, tmp_path, 1, **TINY)
    train(settings)
    rewrite(checkpoint.path_of(settings), change)
    with pytest.raises(ValueError, match=f"checkpoint.safetensors: .*{cause}"):
        train(settings)


class Picks:
    """Its first or last action, as a file says."""

    def __init__(self, file):
        self.file = file
        file.write_text("0")

    def __call__(self, observations, masks):
        order = np.arange(1, masks.shape[1] + 1)[:: 1 if self.file.read_text() == "0" else -1]
        return np.eye(len(order))[(masks * order).argmax(axis=1)]


@pytest.mark.parametrize("role", ["eval_opponent", "opponents", "teacher"])
def test_a_run_does_not_go_on_with_a_bot_that_plays_otherwise(tmp_path, role):
    bot = agents.Policy(Picks(file := tmp_path / "place"), "float", "sensible", "mine")
    rules, given = RULES.replace(max_turns=6), {role: bot, "demonstrations": 32, **TINY}
    for steps in (256, 512):
        train(Training(rules, tmp_path / "run", steps, **given))
    file.write_text("-1")
    before = files(tmp_path)
    with pytest.raises(ValueError, match=r"mine plays otherwise .* --same-bots"):
        train(Training(rules, tmp_path / "run", 768, **given))
    assert files(tmp_path) == before
    assert (
        train(Training(rules, tmp_path / "run", 768, same_bots=True, **given)).curve[-1][0] == 768
    )


def test_a_run_of_an_earlier_release_knows_its_bot_by_its_curve(tmp_path):
    bot = agents.Policy(Picks(file := tmp_path / "place"), "float", "sensible", "mine")
    settings = Training(
        RULES, tmp_path / "run", 1, eval_opponent=bot, **TINY | {"curve_games": 200}
    )
    train(settings)
    rewrite(checkpoint.path_of(settings), lambda _, about: about.update(yardstick_digest='"5f"'))
    train(settings)
    file.write_text("-1")
    with pytest.raises(ValueError, match="mine plays otherwise"):
        train(settings)


def test_a_folder_that_cannot_be_locked_is_refused(tmp_path, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", no_locks)
    with pytest.raises(ValueError, match="cannot be locked"):
        train(Training(RULES, tmp_path / "run", 1, **TINY))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("released", [False, True])
def test_a_run_goes_on_with_the_versions_that_it_began_with(tmp_path, monkeypatch, released):
    def as_released(_, metadata):
        stored = json.loads(metadata["run"].replace("-v0", ""))
        del stored["features"], stored["actions"], stored["jokers"]
        metadata["run"] = json.dumps(stored)

    now = description.describe(RULES.game)
    first = {name: version for name, version in now.bots.items() if name.endswith("-v0")}
    old = dataclasses.replace(now, bots=first, encoders=now.encoders[:1])
    monkeypatch.setitem(description._DESCRIPTIONS, "kaboo-v0", old)
    bots = {"opponents": ("self", "heuristic@plain", "ppo"), "teacher": "heuristic"}
    settings = Training(RULES, tmp_path, 256, start_from="ppo", demonstrations=32, **bots, **TINY)
    train(settings)
    if released:
        rewrite(checkpoint.path_of(settings), as_released)
    new = dataclasses.replace(now, bots={**now.bots, "heuristic-v1": now.bots["ppo-v1"]})
    monkeypatch.setitem(description._DESCRIPTIONS, "kaboo-v0", new)
    assert agents.registry.versioned("heuristic", RULES) == "heuristic-v1"

    network = weights.read(train(dataclasses.replace(settings, steps=512)).weights, RULES)

    assert (network.steps, network.format_version) == (512, 1)
    assert (
        "--opponents self heuristic-v0@plain ppo-v0 --eval-opponent heuristic-v0 "
        "--start-from ppo-v0 --teacher heuristic-v0 "
    ) in network.command
    with pytest.raises(ValueError, match="another run, with eval_opponent='heuristic-v0'"):
        train(dataclasses.replace(settings, eval_opponent="heuristic-v1"))

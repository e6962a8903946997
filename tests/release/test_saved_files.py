"""What each release saved opens, and goes on as it did there."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import agents
import kabooenv
from experiments.cli import main

from . import playing

HERE = Path(__file__).parent
EXPECTED = {
    path.parent.name: json.loads(path.read_text("utf-8"))
    for path in sorted(HERE.glob("*/expected.json"))
}
RUNS = {"training": "run", "training-kaboo": "run-kaboo"}


def each_in(section):
    """Each file of a kind, with what its release computed from it."""
    cases = [
        pytest.param(release, name, expected, id=f"{release}-{name}")
        for release, sections in EXPECTED.items()
        for name, expected in sections[section].items()
    ]
    return pytest.mark.parametrize(("release", "name", "expected"), cases)


def each_of(names):
    cases = [
        pytest.param(release, name, sections[name], id=f"{release}-{name}")
        for release, sections in EXPECTED.items()
        for name in names
        if name in sections
    ]
    return pytest.mark.parametrize(("release", "name", "expected"), cases)


def as_json(value):
    return json.loads(json.dumps(value))


def read_like(path, wanted):
    found = playing.columns(path)
    return {name: found[name] for name in wanted}


@each_in("records")
def test_a_record_replays_and_goes_on(saved, name, expected):
    (saved / "mine.csv").unlink()  # a record holds its deck
    assert as_json(playing.play_record(saved / "records" / name)) == expected


@each_in("decks")
def test_a_deck_plays_the_same(saved, name, expected):
    assert as_json(playing.play_deck(saved / name)) == expected


@each_in("pickles")
def test_an_upgraded_pickle_goes_on(saved, name, expected):
    from cardtable import upgrade

    (saved / "mine.csv").unlink()
    upgrade.main([f"pickles/{name}", name])
    assert as_json(playing.play_pickle(saved / name)) == expected


@pytest.mark.parametrize("release", EXPECTED)
def test_a_maskable_ppo_plays_the_same_at_home_and_as_a_bot(release):
    from sb3_contrib import MaskablePPO

    model = MaskablePPO.load(HERE / release / "model.zip")
    expected = json.loads((HERE / release / "model.json").read_text("utf-8"))
    assert playing.play_model(model, **expected["settings"]) == expected["actions"]

    env = kabooenv.env(num_players=2, max_turns=12)
    env.reset(seed=5)
    bot = agents.load(agents.Policy.from_sb3(model), env.rules)
    playing.play_env(env, lambda agent: bot.act(env.seat(agent)))
    assert list(env.record().actions) == expected["actions"]


@each_of(["mine.onnx"])
def test_an_onnx_bot_plays_the_same(saved, name, expected):
    assert as_json(playing.play_weights(Path(name))) == expected


@each_of(RUNS)
def test_weights_play_the_same_and_a_checkpoint_holds_them(saved, name, expected):
    weights = Path(RUNS[name], "weights.safetensors")
    assert as_json(playing.play_weights(weights)) == expected["play"]
    weights.unlink()
    assert main([*playing.TRAININGS[RUNS[name]].split(), str(playing.HALF_WAY)]) == 0
    assert as_json(playing.play_weights(weights)) == expected["play"]


@each_of(RUNS)
def test_a_stopped_training_run_goes_on(saved, name, expected):
    weights, curve = Path(RUNS[name], "weights.safetensors"), expected["curve"]
    before = load_file(weights)["core"].copy()
    assert main([*playing.TRAININGS[RUNS[name]].split(), str(playing.ALL_STEPS)]) == 0
    found, points = playing.columns(weights.with_name("curve.csv")), len(curve["steps"])
    for column in "steps", "players", "win_rate", "games":
        assert found[column][:points] == curve[column]
    assert set(found["steps"][points:]) == {str(playing.ALL_STEPS)}
    after = load_file(weights)["core"]
    assert 0 < np.linalg.norm(after - before) < np.linalg.norm(before) / 2


@each_of(["exploit"])
def test_an_exploit_run_goes_on_in_its_folder(saved, name, expected, monkeypatch):
    monkeypatch.chdir(name)
    assert main([*playing.EXPLOIT.split()[:-1], str(2 * expected["steps"])]) == 0
    (folder,) = Path("runs").iterdir()
    assert folder.name == expected["folder"]
    assert playing.columns(folder / "curve.csv")["steps"][-1] == str(2 * expected["steps"])
    assert json.loads((folder / "exploit.json").read_text("utf-8"))["game"] == "kungfood-v0"


@pytest.mark.parametrize("state", ["finished", "stopped"])
@each_of(playing.TOURNAMENTS)
def test_a_tournament_goes_on_in_its_folder(saved, name, expected, state, monkeypatch):
    monkeypatch.chdir(f"{name}-{state}")
    folder = playing.tournament_folder()
    assert as_json(playing.game_records(folder, [0])) == expected["records"][:1]
    (folder / "games.csv").unlink(missing_ok=True)

    assert main(playing.TOURNAMENTS[name].split()) == 0

    assert playing.tournament_folder().name == expected["folder"]
    assert read_like(folder / "games.csv", expected["games"]) == expected["games"]
    assert read_like(folder / "ratings.csv", expected["ratings"]) == expected["ratings"]
    assert as_json(playing.game_records(folder, expected["numbers"])) == expected["records"]
    if state == "finished":  # so its games were kept, and not played anew
        timings = playing.columns(folder / "ratings.csv")["seconds_per_decision"]
        assert timings == expected["seconds_per_decision"]

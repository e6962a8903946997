"""What the release saved opens, and goes on as it did there."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from experiments.cli import main

from . import playing

EXPECTED = json.loads(Path(__file__).with_name("expected.json").read_text("utf-8"))
WEIGHTS = Path("run/weights.safetensors")


def as_json(value):
    return json.loads(json.dumps(value))


def read_like(path, wanted):
    found = playing.columns(path)
    return {name: found[name] for name in wanted}


@pytest.mark.parametrize("name", EXPECTED["records"])
def test_a_record_replays_and_goes_on(name, saved):
    (saved / "mine.csv").unlink()  # a record holds its deck
    assert as_json(playing.play_record(saved / "records" / name)) == EXPECTED["records"][name]


@pytest.mark.parametrize("name", EXPECTED["decks"])
def test_a_deck_plays_the_same(name, saved):
    assert as_json(playing.play_deck(saved / name)) == EXPECTED["decks"][name]


@pytest.mark.parametrize("name", EXPECTED["pickles"])
def test_a_pickle_goes_on(name, saved):
    (saved / "mine.csv").unlink()
    assert as_json(playing.play_pickle(saved / "pickles" / name)) == EXPECTED["pickles"][name]


def test_weights_play_the_same(saved):
    assert as_json(playing.play_weights(WEIGHTS)) == EXPECTED["training"]["play"]


def test_a_checkpoint_holds_its_network(saved):
    WEIGHTS.unlink()
    assert main([*playing.TRAIN.split(), str(playing.HALF_WAY)]) == 0
    assert as_json(playing.play_weights(WEIGHTS)) == EXPECTED["training"]["play"]


def test_a_stopped_training_run_goes_on(saved):
    before, curve = load_file(WEIGHTS)["core"].copy(), EXPECTED["training"]["curve"]
    assert main([*playing.TRAIN.split(), str(playing.ALL_STEPS)]) == 0
    found, points = playing.columns(Path("run/curve.csv")), len(curve["steps"])
    assert {name: found[name][:points] for name in curve} == curve
    assert set(found["steps"][points:]) == {str(playing.ALL_STEPS)}
    after = load_file(WEIGHTS)["core"]
    assert 0 < np.linalg.norm(after - before) < np.linalg.norm(before) / 2


@pytest.mark.parametrize("state", ["finished", "stopped"])
@pytest.mark.parametrize("name", playing.TOURNAMENTS)
def test_a_tournament_goes_on_in_its_folder(name, state, saved, monkeypatch):
    expected, log = EXPECTED[name], saved / "decisions"
    log.touch()
    monkeypatch.setenv(playing.DECISION_LOG, str(log))
    monkeypatch.chdir(f"{name}-{state}")
    folder = playing.tournament_folder()
    assert as_json(playing.game_records(folder, [0])) == expected["records"][:1]
    (folder / "games.csv").unlink(missing_ok=True)

    assert main(playing.TOURNAMENTS[name].split()) == 0

    assert playing.tournament_folder().name == expected["folder"]
    assert read_like(folder / "games.csv", expected["games"]) == expected["games"]
    assert read_like(folder / "ratings.csv", expected["ratings"]) == expected["ratings"]
    assert as_json(playing.game_records(folder, expected["numbers"])) == expected["records"]
    # No game was played twice: the user's bot had only the rest, and stored timings stand.
    assert log.stat().st_size == (expected["decisions_left"] if state == "stopped" else 0)
    if state == "finished":
        timings = playing.columns(folder / "ratings.csv")["seconds_per_decision"]
        assert timings == expected["seconds_per_decision"]

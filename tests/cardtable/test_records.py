import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kabooenv
import kungfoodenv
from cardtable import records
from kungfoodenv import kungfood_v0
from tests.processes import ROOT, python

VERSION_1 = Path(__file__).with_name("records_v1")
DECK = Path(kungfoodenv.__file__).parent / "deck" / "deck.csv"
both_games = pytest.mark.parametrize("game", [kabooenv, kungfoodenv], ids=["kaboo", "kungfood"])


def played(game, steps=10_000, seed=5, deck=None, **options):
    env = game.env(**{"num_players": 3, "max_turns": 6, **options})
    env.reset(seed=seed, options={"deck": deck})
    dice = np.random.default_rng(0)
    while env.outcome is None and len(env.history) < steps:
        env.step(dice.choice(np.flatnonzero(env.last()[0]["action_mask"])))
    return env


def refusal(path, **changes):
    fields = {**json.loads(played(kungfoodenv).record().to_json()), **changes}
    path.write_text(json.dumps({name: value for name, value in fields.items() if value != "-"}))
    with pytest.raises(ValueError, match=f"^{path}: ") as caught:
        records.load(path)
    return str(caught.value)


@pytest.mark.parametrize("game", [kabooenv, kabooenv.smallkaboo_v0, kungfoodenv])
@pytest.mark.parametrize("steps", [0, 7, 10_000])
def test_a_saved_game_replays_to_the_same_position(game, steps, tmp_path):
    env = played(game, steps, seed=2**64 - 1)
    env.record(["Ann", "Bo\n", "李"]).save(tmp_path / "game.json")
    record = records.load(tmp_path / "game.json")
    assert record == env.record(["Ann", "Bo\n", "李"])
    assert record.replay().reveal() == env.reveal()
    assert record.replay().outcome == env.outcome


@both_games
def test_a_stacked_deck_is_kept(game, tmp_path):
    env = played(game, 9, deck=game.Rules().cards[::-1])
    env.record().save(tmp_path / "game.json")
    assert records.load(tmp_path / "game.json").replay().reveal() == env.reveal()


def test_the_seed_survives_a_reader_that_has_only_doubles():
    text = played(kabooenv, 0, seed=2**63 + 1).record().to_json()
    assert int(json.loads(text, parse_int=float)["seed"]) == 2**63 + 1


def test_a_users_deck_travels_inside_the_record(tmp_path):
    deck = tmp_path / "deck.csv"
    built_in = DECK.read_text()
    deck.write_text(built_in.replace("Pot Lid", "Wok Lid"))
    played(kungfoodenv, deck_file=deck).record().save(tmp_path / "game.json")
    deck.unlink()
    assert records.load(tmp_path / "game.json").rules.deck.by_id["pot-lid"].name == "Wok Lid"


def test_a_record_cannot_name_a_file_to_open(tmp_path):
    real_deck = str(DECK)
    options = {"num_players": 3, "max_turns": 6, "deck_file": real_deck}
    assert "files by their contents" in refusal(tmp_path / "game.json", options=options)


def test_a_sampled_world_has_no_record():
    with pytest.raises(ValueError, match="sampled world has no record"):
        played(kabooenv, 3).seat("player_0").sample_world(1).record()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": "weights"}, "not a record"),
        ({"format_version": 2}, "version 2, and this cardtable reads version 1: upgrade"),
        ({"format_version": True}, "format_version must be a whole number"),
        ({"game": "chess"}, "no game 'chess'"),
        ({"game_version": 7}, "kungfood-v7, and this cardtable has kungfood-v1, kungfood-v0"),
        ({"options": {"jokers": 1}}, "no option 'jokers'"),
        ({"options": {"render_mode": "human"}}, "no option 'render_mode'"),
        ({"options": {"self": 1}}, "no option 'self'"),
        ({"options": []}, "options must be an object"),
        ({"seed": 5}, "seed must be a string"),
        ({"seed": "-5"}, "seed must be the digits"),
        ({"seed": str(2**64)}, "seed must be"),
        ({"actions": "-"}, 'lacks "actions"'),
        ({"actions": [0]}, "actions must be a list of strings"),
        ({"actions": ["pass", "draw"]}, "step 2 does not replay: 'draw' is not an action"),
        ({"actions": ["pass", "pass", "target:1"]}, "step 3 does not replay: player_2: target:1"),
        ({"deck": ["pot-lid"]}, "deck must be the whole deck"),
        ({"players": ["Ann"]}, "players must be 3 names"),
        ({"replies": ["pass"]}, "replies must be an object"),
        ({"replies": {"first": ["pass"]}}, "the step of a reply must be a whole number from 1"),
        ({"replies": {"1": "pass"}}, "replies of a step must be a list of strings"),
    ],
)
def test_a_wrong_record_is_refused_with_its_name_and_the_cause(changes, cause, tmp_path):
    assert cause in refusal(tmp_path / "game.json", **changes)


def test_actions_after_the_end_are_refused(tmp_path):
    actions = [*played(kungfoodenv).record().actions, "pass"]
    said = refusal(tmp_path / "game.json", actions=actions)
    assert f"step {len(actions)} does not replay: 'pass' comes after the end" in said


def test_a_record_of_another_game_is_refused_on_request():
    with pytest.raises(ValueError, match="a record of 'kaboo-v0', not of 'kungfood'"):
        records.load(VERSION_1 / "kaboo.json", game="kungfood")


def test_a_record_keeps_its_version_which_a_bare_name_admits(tmp_path):
    played(kungfood_v0, 3).record().save(tmp_path / "game.json")
    assert records.load(tmp_path / "game.json", game="kungfood").rules.game.id == "kungfood-v0"
    with pytest.raises(ValueError, match="a record of 'kungfood-v0', not of 'kungfood-v1'"):
        records.load(tmp_path / "game.json", game="kungfood-v1")


def test_replies_are_kept_by_step(tmp_path):
    record = replace(played(kabooenv, 3).record(), replies={2: ["?\ud800", "A0"], 4: ["no"]})
    record.save(tmp_path / "game.json")
    assert records.load(tmp_path / "game.json").replies == {2: ("?\ud800", "A0"), 4: ("no",)}


def test_a_record_loads_with_no_game_imported():
    script = (
        "import sys; from cardtable import records; print(records.load(sys.argv[1]).rules.game.id)"
    )
    assert python("-c", script, str(VERSION_1 / "kaboo.json"), PYTHONPATH=ROOT) == "kaboo-v0"


def test_the_manuals_example_is_a_record(tmp_path):
    page = (ROOT / "docs" / "records.md").read_text("utf-8")
    (tmp_path / "game.json").write_text(page.partition("```json")[2].partition("```")[0])
    assert records.load(tmp_path / "game.json").replay().reveal().turn == 1


def test_a_file_that_is_cut_anywhere_is_refused(tmp_path):
    text = played(kabooenv, 5).record().to_json().rstrip()
    for length in range(len(text)):
        (tmp_path / "cut.json").write_text(text[:length])
        with pytest.raises(ValueError, match=r"cut\.json: it is cut short"):
            records.load(tmp_path / "cut.json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"[" * 200_000, "not JSON"), (b"\x89PNG\xff", "not JSON"), (b" " * 16_000_001, "too large")],
    ids=["deep", "binary", "large"],
)
def test_other_files_are_refused(content, cause, tmp_path):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        records.load(tmp_path / "other")


def test_a_record_too_large_to_read_is_not_written(tmp_path):
    record = records.GameRecord(kabooenv.Rules(), 0, ("pass",) * 2_100_000)
    with pytest.raises(ValueError, match="too long to save"):
        record.save(tmp_path / "game.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("kaboo", ((1,), (37, 0, 44), "turn_limit")),
        ("kungfood", ((2,), (15, 25, 30), "turn_limit")),
    ],
)
def test_files_of_version_1_open_for_ever(name, outcome):
    assert records.load(VERSION_1 / f"{name}.json").replay().outcome == outcome

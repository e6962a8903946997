"""A damaged folder is refused in a short line that names the file."""

import contextlib
import dataclasses
import json
import sqlite3

import numpy as np
import pytest

from experiments.tournament import game_record
from experiments.tournament.chunk import Chunk
from experiments.tournament.folder import read_plan
from tests.experiments.tournament.runs import claimed, contents, run


@pytest.mark.parametrize(
    ("name", "cause"), [("settings.json", "cut short"), ("journal.sqlite", "malformed")]
)
def test_a_file_that_is_cut_short_is_refused_by_name(folder, name, cause):
    whole = (folder / name).read_bytes()
    (folder / name).write_bytes(whole[: len(whole) // 2])
    for read in (run, lambda folder: game_record(folder, 0)):
        with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
            read(folder)


@pytest.mark.parametrize(
    "damage",
    [
        *("arrays = substr(arrays, 1, 200)", "arrays = 7", "arrays = 'words'", "arrays = x''"),
        *("stop_deal = stop_deal + 1", "stop_deal = first_deal", "stop_deal = 'end'"),
        *("stop_deal = 1e18", "stop_deal = 0.5", "first_deal = -1", "run = x'00'"),
    ],
)
def test_a_damaged_row_of_the_journal_is_refused_by_name(folder, damage):
    with contextlib.closing(sqlite3.connect(folder / "journal.sqlite")) as database, database:
        database.execute(f"UPDATE chunks SET {damage} WHERE first_deal = 0")
    assert_refused(folder, r"journal\.sqlite")


def test_games_that_were_moved_to_other_deals_are_refused(folder):
    with contextlib.closing(sqlite3.connect(folder / "journal.sqlite")) as database:
        database.executescript(
            "DELETE FROM chunks WHERE first_deal > 0;"
            "UPDATE chunks SET first_deal = 3, stop_deal = 4"
        )
    with pytest.raises(ValueError, match=r"journal\.sqlite: deal 3 is damaged"):
        run(folder)


@pytest.mark.parametrize(
    "damage",
    [
        {"winners": np.ones((1, 3), bool)},
        {"scores": np.full((1, 2), np.nan)},
        {"ended_by": np.full(1, 99, np.int8)},
        {"cause": np.full(1, 9, np.int8)},
        {"forfeiter": np.full(1, 5, np.int8)},
        {"decisions": np.zeros(7, np.int64)},
        {"moves": None},
        {"actions": {0: b"\xff"}, "moves": np.ones(1, np.int32)},
        {"actions": {0: b"\0"}},
        {"actions": {77: b""}},
        {"first_forfeits": [(0, 0, 9, 1, "")]},
        {"first_forfeits": [(0, 0, 0, 9, "")]},
        {"first_forfeits": 3},
        {"answers": {0: [{"seat": 0}]}},
    ],
    ids=lambda damage: next(iter(damage)),
)
def test_a_chunk_that_does_not_fit_the_run_is_refused_by_name(finished, tmp_path, damage):
    plan = read_plan(finished)
    with claimed(tmp_path, plan) as journal:
        table = plan.tables[0]
        journal.add(table, dataclasses.replace(Chunk.blank(table, range(1)), **damage))
    assert_refused(tmp_path, r"journal\.sqlite: deal 0 is damaged")


def test_a_journal_with_a_wrong_byte_is_refused_or_gives_the_same_games(folder):
    path, whole = folder / "journal.sqlite", contents(folder)
    for at in np.random.default_rng(0).choice(np.flatnonzero(list(whole[path.name])), 60):
        damaged = bytearray(whole[path.name])
        damaged[at] ^= 0xA5
        path.write_bytes(damaged)
        try:
            outcome = (run(folder).folder / "games.csv").read_bytes()
        except ValueError as refusal:
            outcome = str(refusal)[: len(str(path))]
        assert outcome in (whole["games.csv"], str(path))


HUGE = list(range(100_000))
BOT = {"name": "b", "kind": "user", "spec": "b:b", "sha256": None}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "its format has version 2"),
        ({"game_version": 9}, "there is no game 'kaboo-v9'"),
        ({"format": None}, "not the settings of a tournament"),
        ({"deals": "many"}, "deals must be a whole number"),
        ({"deals": 10**30}, "deals must be a whole number"),
        ({"seed": "1"}, "holds the games of a run with other settings|its seed is 1"),
        ({"seed": "-1" * 10_000}, "seed must be a whole number"),
        ({"move_seconds": 10**400}, "move_seconds must be"),
        ({"options": {"jokers": HUGE}}, "jokers must be"),
        ({"bots": [BOT, BOT | {"kind": HUGE}]}, "kind must be"),
        ({"bots": [BOT, BOT | {"name": 3}]}, "name must be a string"),
        ({"bots": [BOT, {}]}, "it lacks 'name'"),
        ({"bots": [BOT, BOT | {"name": "n" * 10**5}]}, "not been played|its bots are b, nnn"),
        ({"against": 2}, "against must be"),
        ({"seeded_together": HUGE}, "seeded_together must"),
        ({"lineups": []}, "each of lineups must be"),
        ({"lineups": [[[0, 2]]]}, "each of lineups must be"),
        *(
            ({name: value}, "settings.json: ")
            for name in ("format_version", "game", "game_version", "options", "bots", "lineups")
            for value in (None, HUGE)
        ),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_settings_that_were_changed_are_refused(folder, change, cause):
    path = folder / "settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert_refused(folder, cause)


def test_settings_that_an_editor_has_only_saved_again_are_read(folder):
    path, before = folder / "settings.json", (folder / "games.csv").read_bytes()
    fields = json.loads(path.read_text()) | {"move_seconds": 10}
    path.write_text(json.dumps(fields, indent=4, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert (run(folder).folder / "games.csv").read_bytes() == before


def assert_refused(folder, cause):
    for read in (run, lambda folder: game_record(folder, 0)):
        with pytest.raises(ValueError, match=cause) as refusal:
            read(folder)
        assert len(str(refusal.value)) < 300 + len(str(folder))

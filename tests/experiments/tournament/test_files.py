import contextlib
import json
import re
import shutil
import sqlite3
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import kabooenv
import kungfoodenv
import kungfoodenv.kungfood_v1
from experiments.cli import main
from experiments.tournament import Settings, game_record, print_results, workers
from experiments.tournament.folder import read_plan
from experiments.tournament.referee import Referee
from experiments.tournament.run import make_plan
from tests.experiments.tournament.runs import SHORT, claimed, contents, rows, run

VERSION_1 = Path(__file__).with_name("version_1")


@pytest.fixture(scope="module", params=[kabooenv, kungfoodenv], ids=lambda game: game.GAME.name)
def played(request, tmp_path_factory):
    rules = request.param.Rules(num_players=3, max_turns=30)
    return run(tmp_path_factory.mktemp("played"), ["random", "random"], rules, deals=20, seed=7)


def test_each_deal_is_played_by_each_bot_from_each_seat(played):
    places = defaultdict(list)
    for row in rows(played.folder / "games.csv"):
        places[row["deal"], row["seed"]].append((row["bot"], row["seat"]))

    assert len(places) == len({seed for _, seed in places}) == 20
    everywhere = [(bot, seat) for bot in ("random-v0", "random-v0 (2)") for seat in "012"]
    assert all(sorted(seen) == sorted(3 * everywhere) for seen in places.values())


def test_the_ratings_file_agrees_with_the_games_file(played):
    games = rows(played.folder / "games.csv")
    for rating in rows(played.folder / "ratings.csv"):
        own = [row for row in games if row["bot"] == rating["bot"]]
        wins, scores = ([float(row[name]) for row in own] for name in ("win", "score"))
        at_limit = {row["game"] for row in own if row["ended_by"] == "turn_limit"}

        assert int(rating["games"]) == len({row["game"] for row in own})
        assert int(rating["seats"]) == len(own)
        assert float(rating["win_rate"]) == pytest.approx(np.mean(wins), abs=1e-6)
        assert float(rating["mean_score"]) == pytest.approx(np.mean(scores), abs=1e-4)
        assert int(rating["shared_wins"]) == sum(0 < win < 1 for win in wins)
        assert int(rating["turn_limits"]) == len(at_limit)
        assert float(rating["rating_low"]) < float(rating["rating"]) < float(rating["rating_high"])
    decisions = sum(standing.decisions for standing in played.standings)
    assert 3 * decisions == sum(int(row["moves"]) for row in games)


def test_every_row_says_what_it_is_of(played):
    stamp = ("1", played.plan.rules.game.id, "num_players=3 max_turns=30")
    for name in ("games.csv", "ratings.csv", "pairs.csv"):
        assert {tuple(row.values())[-3:] for row in rows(played.folder / name)} == {stamp}
    assert read_plan(played.folder) == played.plan


@pytest.mark.parametrize("game", [0, 7, 119])
def test_a_record_replays_to_the_rows_of_its_game(played, game):
    seats = [row for row in rows(played.folder / "games.csv") if row["game"] == str(game)]
    record = game_record(played.folder, game)
    outcome = record.replay().outcome

    assert record.seed == int(seats[0]["seed"])
    assert record.players == tuple(row["bot"] for row in seats)
    assert outcome.scores == tuple(int(row["score"]) for row in seats)
    assert outcome.winners == tuple(int(row["seat"]) for row in seats if row["win"] != "0")
    assert outcome.ended_by == seats[0]["ended_by"]


def test_the_size_of_chunks_changes_nothing(played, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "MAX_CHUNK_DEALS", 1)
    run(tmp_path, ["random-v0", "random"], played.plan.rules, deals=20, seed=7)
    for name in ("games.csv", "pairs.csv"):
        assert (tmp_path / name).read_bytes() == (played.folder / name).read_bytes()


@pytest.mark.parametrize("max_turns", [2, 40], ids=["nobody ever wins", "some games are won"])
def test_games_with_no_winner_are_counted_in_every_output(max_turns, tmp_path, capsys):
    rules = kungfoodenv.kungfood_v1.Rules(num_players=3, max_turns=max_turns)
    results = run(tmp_path, ["random", "random"], rules, deals=10)
    games = rows(tmp_path / "games.csv")
    undecided = {row["game"] for row in games} - {row["game"] for row in games if row["win"] != "0"}

    assert 0 < len(undecided) == results.no_winner
    assert (len(undecided) == results.plan.games) == (max_turns == 2)
    for name in ("ratings.csv", "pairs.csv"):
        assert {row["no_winner"] for row in rows(tmp_path / name)} == {str(len(undecided))}
    win_rates = [float(row["win_rate"]) for row in rows(tmp_path / "ratings.csv")]
    assert np.mean(win_rates) == pytest.approx(
        np.mean([float(row["win"]) for row in games]), abs=1e-6
    )
    assert game_record(tmp_path, int(min(undecided))).replay().outcome.winners == ()

    print_results(results)
    for text in (capsys.readouterr().out, (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert "Kung Food v1, 3 players" in text
        assert "no winner" in text
        assert "Nobody won" in text
        assert not re.search(r"\b(nan|inf)\b", text)


def test_deals_are_shared_with_no_other_seed_and_no_batch():
    plans = [make_plan(Settings(SHORT, ["random"] * 2, seed=seed)) for seed in (0, 1)]
    seeds = [plan.deal_seed(np.arange(0, 2000, 2)).tolist() for plan in plans]
    batch = kabooenv.batch(1000, seed=0).seeds.tolist()
    assert len({*seeds[0], *seeds[1], *batch}) == 3000
    assert max(seeds[0]) < 10**15  # which a spreadsheet does not round


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 1}, "its seed is 0, not 1"),
        ({"deals": 4}, "it has 5 deals, not 4"),
        ({"rules": SHORT.replace(jokers=1)}, "its jokers is 0, not 1"),
        ({"rules": kungfoodenv.Rules()}, "its game is kaboo-v0, not kungfood-v1"),
        ({"bots": ["random", "heuristic"]}, r"its bots are random-v0, random-v0 \(2\)"),
    ],
)
def test_a_folder_that_holds_a_different_run_is_refused_and_left_alone(folder, change, cause):
    before = contents(folder)
    with pytest.raises(ValueError, match=f"holds a different run .{cause}"):
        run(folder, **change)
    assert contents(folder) == before


@pytest.mark.parametrize("lost", ["settings.json", "journal.sqlite"])
def test_results_of_unknown_origin_are_not_overwritten(folder, lost):
    (folder / lost).unlink()
    before = contents(folder)
    with pytest.raises(ValueError, match=f"holds games.csv but no {lost}"):
        run(folder)
    assert contents(folder) == before


def test_a_folder_is_used_by_one_tournament_at_a_time(folder):
    with claimed(folder, read_plan(folder)), pytest.raises(ValueError, match="is in use"):
        run(folder)


def test_a_record_needs_only_to_read_the_journal(folder):
    with contextlib.closing(sqlite3.connect(folder / "journal.sqlite")) as other_reader:
        other_reader.executescript("BEGIN; SELECT * FROM chunks")
        assert game_record(folder, 0).replay().outcome


def test_a_finished_run_plays_nothing_and_makes_its_files_again(folder, monkeypatch):
    before = contents(folder)
    (folder / "ratings.csv").unlink()
    (folder / ".games.csv.123.partial").touch()
    monkeypatch.delattr(Referee, "do")
    run(folder)
    assert contents(folder) == before


def test_a_folder_of_format_1_still_opens_and_its_games_are_still_played_so(tmp_path):
    old = Path(shutil.copytree(VERSION_1, tmp_path / "old"))
    record = game_record(old, 3)
    assert record.replay().outcome.scores == tuple(
        int(row["score"]) for row in rows(old / "games.csv") if row["game"] == "3"
    )
    for folder in (old, tmp_path / "new"):
        run(folder, deals=3)
        assert (folder / "games.csv").read_bytes() == (VERSION_1 / "games.csv").read_bytes()


def test_the_commands_play_and_save_a_game(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command = "tournament --bots random random random kungfood --players 2 --deals 9 --workers 1"
    assert main([*command.split(), "--anchor", "random"]) == 0
    (folder,) = Path("runs").iterdir()
    assert main(["record", str(folder), "--game", "53", "--out", "game.json"]) == 0

    printed = capsys.readouterr()
    assert "Kung Food v1, 2 players: 9 deals in 6 seatings, 54 games" in printed.out
    assert "with random-v0 at 0" in printed.out
    assert "\x1b" not in printed.out + printed.err
    assert json.loads(Path("game.json").read_text())["players"] == [
        "random-v0 (3)",
        "random-v0 (2)",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--bots random", "takes 2 to 100 bots, not 1"),
        ("--bots" + " random" * 101, "takes 2 to 100 bots, not 101"),
        ("--bots random nobody", "there is no bot 'nobody'"),
        ("--bots random no_module:Bot", "No module named 'no_module'"),
        ("--bots random random --deals 0", "deals must be a whole number from 1"),
        ("--bots random random --deals 1000000000", "deals must be a whole number from 1"),
        ("--bots random random --workers 0", "workers must be a whole number from 1"),
        ("--bots random random --move-seconds nan", "move_seconds must be above 0"),
        ("--bots random random --anchor other", "anchor must be one of random-v0"),
        ("--bots random random --workers 2 --cluster 127.0.0.1:1", "workers or cluster, not both"),
        ("--bots random random --out=", "out must be the path of a folder"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["tournament", "kaboo", *arguments.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def test_only_a_game_that_was_played_has_a_record(finished, tmp_path):
    with pytest.raises(ValueError, match="game must be a whole number from 0 to 9, not 10"):
        game_record(finished, 10)
    with pytest.raises(ValueError, match="not the folder of a tournament"):
        game_record(tmp_path, 0)
    with claimed(tmp_path, read_plan(finished)):
        pass
    with pytest.raises(ValueError, match="has not been played yet"):
        game_record(tmp_path, 0)

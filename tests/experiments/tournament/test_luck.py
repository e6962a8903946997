"""`adjust_luck`. That luck is unbiased is shown in tests/agents/test_luck.py."""

import dataclasses
import shutil
from pathlib import Path

import numpy as np
import pytest

import kabooenv
from agents import description
from experiments.cli import main
from experiments.tournament import Settings, print_results, workers
from experiments.tournament import plan as plans
from experiments.tournament.referee import Referee
from kungfoodenv import kungfood_v1
from tests.experiments.tournament.runs import SHORT, claimed, rows, run, user

COLUMNS = ["adjusted_win_rate", "adjusted_win_rate_low", "adjusted_win_rate_high"]


def adjusted(results):
    return {standing.bot: standing.adjusted_win_rate for standing in results.standings}


@pytest.fixture(scope="module")
def lucky(tmp_path_factory):
    return run(tmp_path_factory.mktemp("lucky"), adjust_luck=True)


@pytest.mark.parametrize(
    ("rules", "deals", "gain"), [(kabooenv.Rules, 120, 2), (kungfood_v1.Rules, 40, 1.3)]
)
def test_it_estimates_the_same_win_rate_from_fewer_games(rules, deals, gain, tmp_path):
    bots = ["ppo-v0", "heuristic"]
    results = run(tmp_path, bots, rules(num_players=2), deals=deals, adjust_luck=True)
    (ppo,) = (standing for standing in results.standings if standing.bot == "ppo-v0")

    assert (ppo.win_rate.width / ppo.adjusted_win_rate.width) ** 2 > gain
    long_run = 0.6 if rules is kabooenv.Rules else 0.66
    assert ppo.adjusted_win_rate.value == pytest.approx(long_run, abs=ppo.adjusted_win_rate.width)


def test_it_is_in_every_output_only_if_it_was_asked_for(lucky, finished, capsys):
    for row in rows(lucky.folder / "ratings.csv"):
        assert [float(row[name]) for name in COLUMNS] == pytest.approx(
            adjusted(lucky)[row["bot"]], abs=1e-6
        )
    print_results(lucky)
    for text in (capsys.readouterr().out, (lucky.folder / "report.html").read_text("utf-8")):
        assert "adjusted win rate" in text
        assert f"{lucky.standings[0].adjusted_win_rate.value:.1%}" in text

    assert {row[name] for row in rows(finished / "ratings.csv") for name in COLUMNS} == {""}
    assert "djusted" not in (finished / "report.html").read_text("utf-8")
    for name in ("games.csv", "pairs.csv", "settings.json"):
        assert (lucky.folder / name).read_bytes() == (finished / name).read_bytes()


def test_the_size_of_chunks_changes_nothing(lucky, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "MAX_CHUNK_DEALS", 1)
    for bot, rate in adjusted(run(tmp_path, adjust_luck=True)).items():
        assert rate == adjusted(lucky)[bot]


def test_a_finished_run_gains_it_once_and_keeps_it(lucky, folder, monkeypatch):
    assert adjusted(run(folder, adjust_luck=True)) == adjusted(lucky)
    monkeypatch.delattr(Referee, "do")
    assert set(adjusted(run(folder)).values()) == {None}
    assert adjusted(run(folder, adjust_luck=True)) == adjusted(lucky)


def test_the_luck_of_another_value_function_is_measured_again(lucky, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(plans, "value_digest", lambda rules: "older")
        patch.setattr("agents.luck.meter.OTHER_DEALS", 4)
        assert adjusted(run(tmp_path, adjust_luck=True)) != adjusted(lucky)
    assert adjusted(run(tmp_path, adjust_luck=True)) == adjusted(lucky)


def test_the_command_adjusts_a_folder_of_the_first_release(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "old")
    games = rows(folder / "games.csv")
    command = "tournament kaboo --players 2 --rule max_turns=4 --deals 3 --workers 1 --adjust-luck"
    assert main([*command.split(), "--bots", "random", "random", "--out", str(folder)]) == 0

    assert rows(folder / "games.csv") == games
    for row in rows(folder / "ratings.csv"):
        assert float(row["adjusted_win_rate"]) != float(row["win_rate"])


def test_a_users_bot_has_luck_until_it_forfeits_and_is_not_asked_again(tmp_path, monkeypatch):
    bots = [user("raises"), "random"]
    run(tmp_path, bots)
    monkeypatch.delattr(Referee, "_play")
    plan = (results := run(tmp_path, bots, adjust_luck=True, same_bots=True)).plan
    with claimed(tmp_path, plan) as journal:
        chunks = list(journal.chunks())
    luck = np.vstack([chunk.luck for chunk in chunks])
    is_own = plan.seating_of(np.arange(plan.games)) == 0
    (own,) = (standing for standing in results.standings if standing.bot == plan.names[0])

    assert own.forfeits == plan.deals
    assert luck.all()
    assert own.adjusted_win_rate.value == pytest.approx(
        own.win_rate.value - luck[is_own].mean(), abs=1e-6
    )


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda chunk: chunk.luck.fill(np.nan), "does not fit the run in its luck"),
        (
            lambda chunk: setattr(chunk, "luck", chunk.luck[:, :1]),
            "does not fit the run in its luck",
        ),
        (
            lambda chunk: vars(chunk).update(
                luck=None, luck_by=None, actions={}, moves=chunk.moves + 1
            ),
            "does not replay",
        ),
    ],
)
def test_damaged_games_are_refused(damage, cause, lucky, tmp_path):
    folder = shutil.copytree(lucky.folder, tmp_path / "run")
    with claimed(folder, lucky.plan) as journal:
        table = lucky.plan.tables[0]
        damage(chunk := journal.read(table, journal.played(table)[0]))
        journal.add(table, chunk)
    with pytest.raises(ValueError, match=cause):
        run(folder, adjust_luck=True)


def test_a_game_with_no_value_function_is_refused_before_any_play(monkeypatch):
    bare = dataclasses.replace(description.describe(SHORT.game), luck=None)
    monkeypatch.setitem(description._DESCRIPTIONS, SHORT.game.id, bare)
    with pytest.raises(ValueError, match="kaboo-v0 has no value function"):
        Settings(SHORT, ["random"] * 2, adjust_luck=True)
    with pytest.raises(ValueError, match="adjust_luck"):
        Settings(SHORT, ["random"] * 2, adjust_luck="no")

from pathlib import Path

import numpy as np
import pytest

from experiments.games import rules_for
from experiments.tournament import Settings, tournament
from experiments.tournament import leaderboard as boards
from experiments.tournament.leaderboard import BEGIN, END, Board, LeaderboardSettings, leaderboard
from experiments.tournament.output import summary
from experiments.tournament.plan import Plan
from experiments.tournament.run import make_plan
from experiments.tournament.statistics.luce import ELO
from experiments.tournament.statistics.pooled import pool
from experiments.tournament.statistics.results import Tally, summarize
from tests.experiments.tournament.runs import SHORT, contents, rows

MANUAL = (Path(__file__).parents[2] / "docs/leaderboard.md").read_text(encoding="utf-8")


@pytest.fixture
def short_boards(monkeypatch):
    short = {
        "two": Board("kaboo", {"num_players": 2, "max_turns": 4}),
        "four": Board("kaboo", {"num_players": 4, "max_turns": 4}, cost=3),
    }
    monkeypatch.setattr(boards, "BOARDS", short)


@pytest.mark.usefixtures("short_boards")
def test_the_tables_of_the_manuals_page_are_replaced_and_its_text_is_kept(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(MANUAL, encoding="utf-8")
    tables = leaderboard(
        LeaderboardSettings(["random"] * 2, 6, tmp_path, page, anchor="random", workers=1)
    )

    before, after = MANUAL.partition(BEGIN)[0], MANUAL.partition(END)[2]
    assert page.read_text(encoding="utf-8") == f"{before}{BEGIN}\n\n{tables}\n{END}{after}"
    assert tables.count("| random-v0 | 0 | 0 to 0 |") == tables.count("adjusted win rate") == 2
    assert "6 deals in 2 seatings, 12 games; seed 0.\n" in tables
    assert "2 deals in 6 seatings, 12 games; seed 0.\n" in tables


@pytest.mark.usefixtures("short_boards")
def test_quick_bots_play_more_deals_and_an_earlier_field_is_left_alone(tmp_path, monkeypatch):
    tournament(Settings(SHORT, ["random"] * 2, 3, tmp_path / "two", workers=1))
    earlier = contents(tmp_path / "two")
    monkeypatch.setattr(Plan, "is_quick", lambda plan, bot: plan.names[bot] != "random-v0")
    del boards.BOARDS["four"]
    settings = LeaderboardSettings(
        ["random", "heuristic@plain", "heuristic"], 3, tmp_path, workers=1
    )
    tables = leaderboard(settings)

    assert "Without random-v0, 60 deals in 2 seatings, 120 games more." in tables
    own, more = (rows(tmp_path / folder / "games.csv") for folder in ("two.2", "two.2/quick"))
    assert not {row["seed"] for row in own} & {row["seed"] for row in more}
    assert contents(tmp_path / "two") == earlier
    assert leaderboard(settings) == tables
    assert not (tmp_path / "two.3").exists()


def simulated(ratings, deals, seed, players):
    """Wins by Luce's model, of which luck explains a part."""
    rules, random = SHORT.replace(num_players=players), np.random.default_rng(seed)
    settings = Settings(rules, ["random"] * len(ratings), deals, seed=seed, adjust_luck=True)
    tally = Tally(make_plan(settings))
    strengths = np.exp(np.array(ratings)[tally.plan.seatings] / ELO)
    chances = strengths / strengths.sum(axis=1, keepdims=True)
    tally.deals[:], tally.wins = 1, random.multinomial(1, chances, tally.wins.shape[:2]) * 1.0
    tally.adjusted_wins = (tally.wins + chances) / 2
    return tally


@pytest.mark.parametrize("players", [2, 4])
def test_pooled_ratings_are_true_and_surer(players):
    truth = [0, -150, 100, 60]
    whole, more = simulated(truth, 60, 1, players), simulated([60, 0, -150], 600, 2, players)
    alone = summarize(whole, Path(), anchor="random-v0")
    pooled = pool(alone, [(whole, range(4)), (more, [3, 0, 1])])
    plain, surer = ({bot.bot: bot.rating for bot in one.standings} for one in (alone, pooled))

    assert list(surer) == [whole.plan.names[bot] for bot in (2, 3, 0, 1)]
    for name, true, share in zip(whole.plan.names[1:], truth[1:], (0.25, 0.6, 0.25), strict=True):
        assert surer[name].value == pytest.approx(true, abs=0.75 * surer[name].width)
        assert surer[name].width < share * plain[name].width
        assert pooled.pairs[name, "random-v0"].rating_lead == surer[name]


def test_adjusted_wins_below_none_leave_a_finite_rating():
    tally = simulated([0, 0, -2000], 30, 1, 2)
    tally.adjusted_wins[:, tally.plan.seatings == 2] -= 0.05
    last = pool(summarize(tally, Path(), "random-v0"), [(tally, range(3))]).standings[-1]
    assert last.bot == "random-v0 (3)"
    assert -3000 < last.rating.low <= last.rating.high < -400


def test_a_page_with_no_place_for_tables_is_refused_before_any_game(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("My notes")
    with pytest.raises(ValueError, match="must have the lines"):
        leaderboard(LeaderboardSettings(out=tmp_path / "out", page=page))
    assert list(tmp_path.iterdir()) == [page]


def test_the_manual_has_a_table_for_each_board():
    rules = (rules_for(board.game, board.options) for board in boards.BOARDS.values())
    titles = [f"## {summary.title(one)}" for one in rules]
    tables = MANUAL.partition(BEGIN)[2].partition(END)[0]
    assert [line for line in tables.splitlines() if line.startswith("#")] == titles

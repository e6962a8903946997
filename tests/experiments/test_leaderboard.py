from pathlib import Path

import pytest

from experiments.tournament.leaderboard import BEGIN, END, LeaderboardSettings, leaderboard


def test_the_tables_of_the_manuals_page_are_replaced_and_its_text_is_kept(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/leaderboard.md").read_text(encoding="utf-8")
    page = tmp_path / "page.md"
    page.write_text(manual, encoding="utf-8")
    tables = leaderboard(
        LeaderboardSettings(["random"] * 2, 6, tmp_path, page, anchor="random", workers=1)
    )

    before, after = manual.partition(BEGIN)[0], manual.partition(END)[2]
    assert page.read_text(encoding="utf-8") == f"{before}{BEGIN}\n\n{tables}\n{END}{after}"
    assert [line for line in tables.splitlines() if line.startswith("#")] == [
        "## Kaboo, 2 players",
        "## Kung Food v1, 2 players",
        "## Kung Food, 2 players",
        "## Kaboo, 4 players",
        "## Kung Food, 4 players",
        "## Kaboo, 2 players, rounds=5",
    ]
    assert tables.count("| random-v0 | 0 | 0 to 0 |") == 6
    assert tables.count("2 deals in 6 seatings, 12 games") == 2


def test_a_page_with_no_place_for_tables_is_refused_before_any_game(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("My notes")
    with pytest.raises(ValueError, match="must have the lines"):
        leaderboard(LeaderboardSettings(out=tmp_path / "out", page=page))
    assert list(tmp_path.iterdir()) == [page]

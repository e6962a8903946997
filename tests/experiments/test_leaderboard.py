from pathlib import Path

import pytest

from experiments.rating import baselines
from experiments.rating import leaderboard as boards
from experiments.rating.leaderboard import BEGIN, BOARDS, END, leaderboard

MANUAL = (Path(__file__).parents[2] / "docs/leaderboard.md").read_text(encoding="utf-8")


def test_the_manual_shows_the_ratings_that_ship(tmp_path, monkeypatch):
    def of_baselines(table):
        cells = (line.split("|") for line in table.strip().splitlines()[2:])
        return [(game, *ratings, games) for _, game, _, *ratings, _, games, _ in cells]

    monkeypatch.setattr(baselines, "measure", None)
    monkeypatch.setattr(boards, "BOTS", ["random"])
    (page := tmp_path / "page.md").write_text(MANUAL, encoding="utf-8")
    table = leaderboard(1, tmp_path, page, adjust_luck=False)

    before, _, rest = MANUAL.partition(BEGIN)
    published, _, after = rest.partition(END)
    assert page.read_text(encoding="utf-8") == f"{before}{BEGIN}\n\n{table}\n{END}{after}"
    assert len(of_baselines(table)) == len(BOARDS)
    assert of_baselines(table) == of_baselines(published)


def test_a_page_with_no_place_for_the_table_is_refused_before_any_game(tmp_path):
    (page := tmp_path / "page.md").write_text("My notes")
    with pytest.raises(ValueError, match="must have the lines"):
        leaderboard(1, tmp_path / "out", page)
    assert list(tmp_path.iterdir()) == [page]

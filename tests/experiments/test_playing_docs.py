import re
from pathlib import Path

from cardtable import records

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_the_examples_on_records_and_playing_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks("records.md", "python") + blocks("playing.md", "python"):
        exec(code, {})
    assert {path.name for path in tmp_path.iterdir()} == {"game.json", "game.gif", "table.png"}


def test_the_example_on_text_prints_what_the_page_says(capsys):
    exec(*blocks("text.md", "python"), {})
    assert [capsys.readouterr().out] == blocks("text.md", "text")


def test_the_example_of_the_format_is_a_record(tmp_path):
    (tmp_path / "game.json").write_text(*blocks("records.md", "json"))
    assert records.load(tmp_path / "game.json").replay().reveal().turn == 1

"""The manual's code runs, its links lead somewhere, and the examples work."""

import csv
import re
import runpy

import pytest

import agents
import kungfoodenv
from agents.match import win_rate
from experiments.cli import cli, main
from tests.processes import ROOT, python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/bots.md", "docs/training.md", "docs/train.md"])
def test_the_code_of_a_page_runs(page, tmp_path, monkeypatch, capsys):
    code = "\n".join(
        re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    )
    monkeypatch.chdir(tmp_path)
    # The examples' own tests show that it learns.
    exec(
        code.replace("learn(1_000_000)", "learn(1)").replace("workers=1", "5, workers=1"),
        {"__name__": "page"},
    )
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("command", ["", *cli.list_commands(None)])
def test_every_help_has_an_example(command, capsys):
    assert main([*command.split(), "--help"]) == 0
    assert f"cardtable {command}" in capsys.readouterr().out.partition("Example:")[2]


def test_the_example_bot_enters_a_tournament(tmp_path):
    flags = (
        f"kaboo --players 2 --bots my_bot:Thrifty random --deals 10 --workers 1 --out {tmp_path}"
    )
    python(
        "-m",
        "experiments.cli",
        "tournament",
        *flags.split(),
        cwd=ROOT / "examples",
        PYTHONPATH=ROOT,
    )
    with (tmp_path / "ratings.csv").open(encoding="utf-8-sig") as file:
        best = next(csv.DictReader(file))
    assert (best["bot"], best["forfeits"]) == ("my_bot:Thrifty", "0")
    assert float(best["win_rate"]) > 0.8


def test_the_example_bot_with_a_hole_is_weaker_than_the_heuristic():
    holed = runpy.run_path(ROOT / "examples" / "blind_spot.py")["lets_ro_through"]
    rules = kungfoodenv.Rules(num_players=2)
    rate = win_rate(agents.load("heuristic", rules), agents.load(holed, rules), 150, seed=0)
    assert rate.mean - rate.margin > 0.5

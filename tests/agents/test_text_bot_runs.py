"""A language model as a user rates it: by the manual's lines, and by the commands."""

import asyncio
import json
import re

import pytest

from agents.text_bot import TextBot, calls
from experiments.cli import main
from tests.models import pick, serving
from tests.processes import ROOT

MARKUP = "<script>alert(1)</script> \x1b[2J"
bot = TextBot(lambda prompt: f"{MARKUP}\n{pick(prompt)}", name="mock")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def transcript(folder):
    return list(map(json.loads, (folder / "transcripts.jsonl").read_text().splitlines()))


def test_the_manuals_lines_rate_a_model_behind_a_busy_service(tmp_path, monkeypatch, capsys):
    (code,) = re.findall(r"```py\n(.*?)```", (ROOT / "docs/text.md").read_text("utf-8"), re.S)
    code, page = code.replace("deals=10", "deals=1"), {}
    monkeypatch.setattr(calls, "_FIRST_WAIT", 0.001)

    async def in_a_notebook():
        exec(code, page)

    with serving() as (address, statuses):
        for name, value in (
            ("OPENAI_BASE_URL", address),
            ("OPENAI_API_KEY", "-"),
            ("no_proxy", "*"),
        ):
            monkeypatch.setenv(name, value)
        asyncio.run(in_a_notebook())
        calls.in_background(page["client"].close()).result()
        paid = len(statuses)
        exec(code, {})
    lines = transcript(tmp_path / "runs/my-model")
    assert {429, 500} < set(statuses)
    assert len(lines) == statuses.count(200)
    assert len(statuses) == paid
    assert all(line["replies"] == [pick(line["prompt"])] for line in lines)
    assert re.search(r"my-model +-\d", capsys.readouterr().out)


def test_replay_and_review_show_each_reply_as_text(tmp_path, capsys):
    def command(words):
        assert main(words.split()) == 0
        return capsys.readouterr().out

    command(
        f"tournament smallkaboo --bots {__name__}:bot heuristic --deals 4 --workers 1 --out run"
    )
    command("record run --game 0 --out game.json")
    replayed = command("replay game.json")
    asked = [line["choice"] for line in transcript(tmp_path / "run") if line["game"] == 0]
    assert re.findall(r"> Answer: (\w+)", replayed) == asked != []
    reviewed = command("review run --bot mock --worlds 20")
    page = next(tmp_path.rglob("review.html")).read_text("utf-8")
    assert "\x1b" not in replayed + reviewed + page
    assert "alert(1)" in page
    assert "<script>alert" not in page

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence

import kabooenv
import kungfoodenv
from cardtable import records
from cardtable.records import GameRecord
from cardtable.render.raster import paint
from cardtable.render.screen import as_picture
from experiments.cli import main
from experiments.replay import Excerpt, tell, write_gif, write_page
from tests.kabooenv.table import Kaboo
from tests.watching import moments, random_game


@pytest.fixture
def record(tmp_path):
    game = Kaboo("AS 2S 3S 4S", "5H 6H 7H 8H", pile="TD").play("draw slot:0:0 pass pass take")
    game.env.record(["Ann", "Bo"]).save(tmp_path / "game.json")
    return str(tmp_path / "game.json")


def steps_told(capsys):
    return [line for line in capsys.readouterr().out.splitlines() if line[:1].isdigit()]


def test_a_record_is_told_as_the_referee_or_a_seat_saw_it(record, capsys):
    assert main(["replay", record]) == 0
    assert steps_told(capsys)[1:] == [
        "1  Ann drew 10♦.",
        "2  Ann put 10♦ in A0 and discarded A♠.",
        "5  Bo took A♠ from the discards.",
    ]
    assert main(["replay", record, "--seat", "1", "--steps", "1:2"]) == 0
    assert steps_told(capsys) == [
        "1  Ann drew a card.",
        "2  Ann put the card in A0 and discarded A♠.",
    ]


def test_replies_stand_by_their_moves_and_a_seat_sees_only_its_own(record):
    replies = {2: ["Hm.", "\x1b[2JI hold 10♦.\nA0"], 3: ["pass"], 6: ["No."]}
    excerpt = Excerpt(replace(records.load(record), replies=replies))
    told = "\n".join(tell(excerpt))
    assert (
        "2  Ann put 10♦ in A0 and discarded A♠.\n"
        "     Ann replied:\n     > Hm.\n"
        "     Ann replied:\n     > \\x1b[2JI hold 10♦.\n     > A0\n"
        "3  Bo did not tap.\n     Bo replied:\n     > pass\n"
        "5  Bo took A♠ from the discards.\n     Bo named no choice:\n     > No.\n"
    ) in told
    quoted = [line.strip() for line in tell(excerpt, seat=1) if line.startswith("     >")]
    assert quoted == ["> pass", "> No."]


def test_an_unfinished_game_is_said_to_be_so(record, capsys):
    main(["replay", record])
    assert capsys.readouterr().out.endswith("The record ends here, before the game does.\n")


@pytest.mark.parametrize("game", [kabooenv, kungfoodenv], ids=["kaboo", "kungfood"])
def test_each_frame_of_a_gif_is_the_picture_of_its_moment(game, tmp_path):
    record = random_game(game, seed=1, max_turns=2, num_players=2).record()
    record.save(tmp_path / "game.json")
    assert (
        main(["replay", f"{tmp_path}/game.json", "--seat", "1", "--out", f"{tmp_path}/a.gif"]) == 0
    )
    eventful = [moment for moment in moments(record, 1) if moment.news]
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.info["loop"] == 0
        for frame, moment in zip(ImageSequence.Iterator(gif), eventful, strict=True):
            error = np.abs(np.array(frame.convert("RGB"), int) - paint(as_picture(moment)))
            assert error.mean() < 3
            assert (error > 64).mean() < 0.0005


def test_the_bar_of_a_page_counts_every_step_of_every_view(record, tmp_path, monkeypatch):
    shares = []

    def update(bar, task, completed):
        shares.append(completed / bar.tasks[task].total)

    monkeypatch.setattr("rich.progress.Progress.update", update)
    write_page(Excerpt(records.load(record), 2), tmp_path / "game.html")
    assert shares == [done / 12 for done in range(1, 13)]


@pytest.mark.parametrize("write", [write_gif, write_page])
def test_too_long_an_excerpt_is_refused_before_any_work(write, tmp_path):
    endless = GameRecord(kabooenv.Rules(), 0, ("pass",) * 10_000)
    with pytest.raises(ValueError, match=r"at most 10,000 steps.*--steps 0:9999"):
        write(Excerpt(endless), tmp_path / "out")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.json", "missing.json: No such file"),
        ("wrong.json --out a.html", "wrong.json: step 5 does not replay"),
        ("game.json --seat 2 --out a.gif", "seat must be a whole number from 0 to 1"),
        ("game.json --steps 6:", "the first step must be a whole number from 0 to 5"),
        ("game.json --steps 3:2", "the last step must be"),
        ("game.json --steps three", "FIRST:LAST"),
        ("game.json --out game.json", "must end in .gif or .html"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(
    arguments, cause, record, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wrong.json").write_text(
        (tmp_path / "game.json").read_text().replace("take", "swap")
    )
    assert main(["replay", *arguments.split()]) != 0
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert cause in error
    assert {path.name for path in tmp_path.iterdir()} == {"game.json", "wrong.json"}

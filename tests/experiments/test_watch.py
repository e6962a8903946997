import re

import pytest

from agents.text_bot import TextBot
from cardtable import records
from experiments.cli import main
from tests.models import pick

FIRST = "tests.experiments.test_watch:first_legal"
GAME = ["watch", "kaboo", "--rule", "max_turns=4"]


def first_legal(seat):
    return seat.legal_actions[0]


def unreachable(prompt):
    raise ConnectionError("no route")


MODEL, MUTE, UNREACHABLE = TextBot(pick), TextBot(lambda _: "Hm."), TextBot(unreachable, retries=0)


def test_a_models_replies_are_kept_with_its_moves(tmp_path):
    bots = ["--bots", "random", "tests.experiments.test_watch:MODEL"]
    assert main([*GAME, *bots, "--seed", "0", "--out", f"{tmp_path}/game.json"]) == 0
    record, chosen = records.load(tmp_path / "game.json"), {}
    for step, env in enumerate(record.positions(), start=1):
        if len((seat := env.seat("player_1")).legal_actions) > 1:
            (reply,) = record.replies[step]
            chosen[step] = env.action_names[seat.parse(reply.rpartition(" ")[2])]
    assert chosen == {step: record.actions[step - 1] for step in record.replies} != {}


def test_it_tells_the_game_as_replay_does_and_says_how_to_see_it_again(tmp_path, capsys):
    command, path = [*GAME, "--bots", "random", FIRST, "random"], str(tmp_path / "game.json")
    assert main([*command, "--seat", "1"]) == 0
    told, seed = re.split(r"For the same game again, add --seed ", capsys.readouterr().out)
    assert main([*command, "--seed", seed.strip(), "--out", path]) == 0
    record = records.load(path)
    assert record.players == ("random-v0", FIRST, "random-v0")
    assert record.replay().outcome is not None
    capsys.readouterr()
    assert (main(["replay", path, "--seat", "1"]), capsys.readouterr().out) == (0, told)


def test_one_bot_takes_every_seat_and_the_page_is_that_of_replay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for out in ("game.json", "watched.html"):
        assert main([*GAME, "--bots", "random", "--seed", "1", "--steps", "0:", "--out", out]) == 0
    assert main(["replay", "game.json", "--out", "replayed.html"]) == 0
    assert records.load("game.json").players == ("random-v0",) * 4
    assert (tmp_path / "watched.html").read_bytes() == (tmp_path / "replayed.html").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--bots random random --players 3", "2 bots do not fit a game of 3 players"),
        ("--bots random random --seat 2", "seat must be a whole number from 0 to 1"),
        ("--bots random nobody", "no bot 'nobody'"),
        ("--bots tests.experiments.test_watch:MUTE", "named no choice"),
        ("--bots tests.experiments.test_watch:UNREACHABLE", "no route"),
        ("--out game.txt", "--out must end in .gif, .html or .json"),
        ("--out game.json --seat 0", "a record is the whole game"),
    ],
)
def test_a_mistake_is_one_line(arguments, cause, capsys):
    assert main([*GAME, *arguments.split()]) != 0
    out, error = capsys.readouterr()
    assert (out, error.count("\n"), cause in error) == ("", 1, True)

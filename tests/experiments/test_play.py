import io
import random
import re

import pytest

import agents
import kabooenv
import kungfoodenv
from cardtable import records
from experiments.cli import main
from experiments.play import session as playing
from experiments.play.session import play
from kabooenv.render.text import card_name
from tests.watching import odd_deck

KABOO = kabooenv.Rules(num_players=2, tap_order="seat")


def typing(*lines):
    """Stands in for `input`. An exception among the lines is raised, and the input then ends."""
    waiting = [*lines, EOFError]

    def read(prompt):
        line = waiting.pop(0)
        if not isinstance(line, str):
            raise line
        return line

    return read


@pytest.mark.parametrize(
    "rules",
    [
        kabooenv.Rules(num_players=3, max_turns=12, rounds=2),
        kungfoodenv.Rules(num_players=3, max_turns=40, explicit_calls=True),
        kungfoodenv.Rules(num_players=2, max_turns=6, deck_file=odd_deck()),
    ],
    ids=["kaboo", "kungfood", "odd deck"],
)
def test_a_whole_game_can_be_played_from_the_screen_alone(rules, tmp_path, capsys):
    dice, screens = random.Random(0), []

    def read(prompt):
        screens.append(capsys.readouterr().out)
        menu = screens[-1].rpartition("You are asked")[2].splitlines()[1:]
        keys = [key for line in menu for key in re.split(" {2,}", line)[1].split()]
        assert len(keys) > 1
        return dice.choice(keys)

    record = play(rules, ["random"], 1, seed=3, out=tmp_path / "game.json", read=read)
    said = "".join(screens) + capsys.readouterr().out
    assert records.load(tmp_path / "game.json") == record
    assert record.replay().outcome is not None
    assert len(screens) > 5
    assert re.search("won|shared the win", said)
    assert "not a choice" not in said
    assert "\x1b" not in said


def test_a_mistake_asks_again_and_plays_nothing(tmp_path, capsys):
    read = typing("", "take", "7", "\x1b[2J", "b0", "a", " A 2")
    record = play(KABOO, ["random"], seed=0, out=tmp_path / "game.json", read=read)
    said = capsys.readouterr().out
    assert record.actions[:2] == ("draw", "slot:0:2")  # to draw was the only choice
    assert re.search(r"You drew \S+\. \(There was no other choice", said)
    assert re.findall("'(.*)' is not a choice", said) == ["take", "7", r"\x1b[2J", "b0", "a"]


def test_a_hint_names_the_choice_of_its_bot_and_plays_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(playing, "HINT_BOT", "tests.experiments.test_play:last_legal")
    record = play(KABOO, ["random"], 0, 0, tmp_path / "game.json", typing("hint", "help"))
    said = capsys.readouterr().out
    assert "would choose A3, to put it in the place of your" in said
    assert said.count("How to play Kaboo") == 2
    assert record.actions == ("draw",)


def last_legal(seat):
    return seat.legal_actions[-1]


def broken(seat):
    return -1


@pytest.mark.parametrize("leaving", ["quit", EOFError])
def test_leaving_keeps_the_record(leaving, tmp_path):
    play(KABOO, ["random"], seed=0, out=tmp_path / "game.json", read=typing(leaving))
    assert records.load(tmp_path / "game.json").actions == ("draw",)


def test_ctrl_c_or_a_broken_bot_keeps_the_record(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        play(KABOO, ["random"], 0, 0, tmp_path / "one.json", typing(KeyboardInterrupt))
    with pytest.raises(ValueError, match="bot 'broken'"):
        play(KABOO, [broken], 0, 0, tmp_path / "two.json", typing("a0"))
    assert records.load(tmp_path / "one.json").actions == ("draw",)
    assert records.load(tmp_path / "two.json").actions == ("draw", "slot:0:0")


def test_the_record_is_on_disk_while_the_person_thinks(tmp_path):
    saved, answers = [], iter(["a0", "quit"])

    def read(prompt):
        saved.append(records.load(tmp_path / "game.json").actions)
        return next(answers)

    play(KABOO, ["random"], seed=0, out=tmp_path / "game.json", read=read)
    assert [actions[:2] for actions in saved] == [("draw",), ("draw", "slot:0:0")]


def test_the_command_seats_the_bots_and_overwrites_no_earlier_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = "tests.experiments.test_play:last_legal"
    for seat in "01":
        monkeypatch.setattr("sys.stdin", io.StringIO())
        assert (
            main(["play", "kaboo", "--players", "3", "--bots", "random", mine, "--seat", seat]) == 0
        )
    first, second = (records.load(f"runs/kaboo-{number}.json") for number in (1, 2))
    version = agents.load("random", first.rules).name
    assert first.players[:2] == second.players[1::-1] == ("person", version)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--bots random --seat 4", "seat must be a whole number from 0 to 3"),
        ("--bots random random", "2 bots do not fit"),
        ("--bots nobody", "no bot 'nobody'"),
        ("--bots random --out taken/game.json", "taken/game.json"),
    ],
)
def test_a_mistake_is_one_line_before_the_game(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken").touch()
    assert main(["play", "kaboo", *arguments.split()]) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert cause in error


def screens_of(capsys, tmp_path, answer, **settings):
    """What is printed before each answer, which `answer` picks from the keys on offer."""
    screens = []

    def read(prompt):
        screens.append(capsys.readouterr().out + prompt)
        menu = screens[-1].rpartition("You are asked")[2].splitlines()[1:]
        lines = (re.split(" {2,}", line) for line in menu if line.startswith("  "))
        return answer([key for cells in lines for key in cells[1].split()], screens[-1])

    rules = KABOO.replace(max_turns=30, call_threshold=-2)
    return screens, play(rules, ["heuristic"], 0, 3, tmp_path / "game.json", read, **settings)


def test_from_memory_a_card_is_on_the_screen_only_when_the_observation_has_it(capsys, tmp_path):
    dice = random.Random(0)

    def answer(keys, screen):
        return "pass" if "whether to tap" in screen and dice.random() < 0.8 else dice.choice(keys)

    screens, record = screens_of(capsys, tmp_path, answer, memory="none")
    assert "remember it" in " ".join(screens[0].split())
    assert "hint" not in screens[0]
    public, forgotten = set(), 0
    for env in record.positions(memory="none"):
        view = env.seat("player_0").view
        public |= {*view.discards[-1:]}
        if view.asked == 0:
            ranks = env.layout["slots"].read(env.observe("player_0")["observation"])[..., 1].ravel()
            cards = [card for hand in view.slots for card in hand]
            shown = {card for card, rank in zip(cards, ranks, strict=True) if rank}
            names = set(re.findall(r"\w+[♠♥♦♣]", screens.pop(0)))
            assert (
                {*map(card_name, shown)} <= names <= {*map(card_name, {*shown, *public, view.held})}
            )
            forgotten += len(set(cards) - shown - {None, "?"})
            public = set()
    assert (screens, forgotten > 20) == ([], True)


def test_it_offers_to_pass_by_itself_and_still_asks_about_a_known_match(capsys, tmp_path):
    def answer(keys, screen):
        return "auto" if "Type auto" in screen else keys[0]

    screens, record = screens_of(capsys, tmp_path, answer)
    offer, *taps = (screen for screen in screens if "whether to tap" in screen)
    assert "Type auto" in offer
    assert taps
    assert all("a match" in tap.rpartition("You are asked")[2] for tap in taps)
    assert screens_of(capsys, tmp_path, answer, auto_pass=True)[1] == record
    with pytest.raises(ValueError, match="cannot go with memory"):
        play(KABOO, memory="none", auto_pass=True)


def test_a_policy_that_plays_from_memory_can_be_the_opponent(tmp_path):
    policy = agents.Policy(
        lambda seen, masks: masks,
        observation="raw",
        actions="legal",
        memory="none",
        name="forgetful",
    )
    record = play(KABOO, [policy], 1, 0, tmp_path / "game.json", typing())
    assert (record.players[0], record.actions[0]) == ("forgetful", "draw")

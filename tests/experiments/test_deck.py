"""`cardtable deck`."""

from experiments.cli import main
from kungfoodenv import kungfood_v0, kungfood_v1
from kungfoodenv.deck_file import parse_deck

DECK = """\
id;name;type;sound;count;value;resolve;opportunity;compatible;trigger
go;[red]Go[/red] :tada:;start;Woo;9;7;1;-3;;
jab;\x1b[2JJab;attack;Ka;3;2;0;0;Ka;
hook;Hook;attack;Ka;1;6;0;0;;
lid;Lid;block;Waa;2;0;0;0;Ka;
"""


def test_with_no_file_it_prints_the_newest_built_in_deck(capsys):
    assert main(["deck"]) == 0
    assert parse_deck(capsys.readouterr().out, "output") == kungfood_v1.Rules().deck


def test_it_prints_the_deck_of_a_version_of_kung_food_and_of_no_other_game(capsys):
    assert main(["deck", "--game", "kungfood-v0"]) == 0
    assert parse_deck(capsys.readouterr().out, "output") == kungfood_v0.Rules().deck
    assert main(["deck", "--game", "kaboo"]) != 0
    assert "must be a version of Kung Food, not kaboo" in capsys.readouterr().err


def test_it_sums_up_a_deck_and_names_stay_text(tmp_path, capsys):
    (tmp_path / "my.csv").write_text(DECK)
    assert main(["deck", str(tmp_path / "my.csv")]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == (
        "15 cards of 4 kinds, for up to 3 players: 9 start, 4 attack, 2 block, 0 interrupt, 0 path"
    )
    assert lines[3:5] == [
        "go [red]Go[/red] :tada: start Woo 9 7 1 -3",
        r"jab \x1b[2JJab attack Ka 3 2 0 0 Ka",
    ]
    assert lines[-1] == "Ka 4 3.0 3 2"


def test_a_wrong_deck_is_one_line_and_a_failure(tmp_path, capsys):
    path = tmp_path / "my.csv"
    path.write_text(DECK.replace(";6;", ";six;"))
    assert main(["deck", str(path)]) == 1
    assert capsys.readouterr() == (
        "",
        f"cardtable: deck_file {path}: row 4, column value, is 'six': "
        "it must be a whole number from -100 to 100\n",
    )

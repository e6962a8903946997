"""What every command does with a mistake, a warning and a narrow encoding."""

import io
import json
import sys
import warnings

import numpy as np
import pytest

import kabooenv
from cardtable import records
from experiments.cli import main
from experiments.terminal import say


@pytest.fixture
def failing(monkeypatch, capsys):
    """Runs a command that does this, and gives its exit code and its lines of errors."""

    def run(function, *flags):
        monkeypatch.setattr(records, "load", lambda _: function())
        return main(["replay", "game.json", *flags]), capsys.readouterr().err.strip().splitlines()

    return run


def raising(error):
    def function():
        raise error

    return function


def test_our_own_refusal_is_just_its_line(failing):
    _, (line,) = failing(lambda: kabooenv.Rules(jokers=3))
    assert line == "cardtable: jokers must be a whole number from 0 to 2, not 3"


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda: np.zeros(3).reshape(2), "ValueError: cannot reshape"),
        (raising(EOFError("Ran out of input")), "ended too soon (Ran out of input)"),
    ],
)
def test_another_error_says_how_to_see_its_traceback(failing, function, said):
    code, (line,) = failing(function)
    assert code == 1
    assert said in line
    assert "add --traceback to see where" in line
    code, lines = failing(function, "--traceback")
    assert (code, lines[0], lines[-1]) == (1, "Traceback (most recent call last):", line)
    assert any("test_errors.py" in line for line in lines)


def test_ctrl_c_and_a_lack_of_memory_are_told_as_such(failing):
    assert failing(raising(KeyboardInterrupt())) == (130, ["cardtable: interrupted"])
    assert failing(raising(MemoryError())) == (1, ["cardtable: out of memory"])


def test_a_warning_is_one_plain_line(failing):
    def warn():
        warnings.warn("mind\nthe gap", stacklevel=1)
        raise KeyboardInterrupt

    assert failing(warn)[1][0] == "cardtable: warning: mind the gap"


@pytest.mark.parametrize("flag", ["--players", "--rule", "--seed", "--bots", "--nonsense="])
def test_a_huge_argument_is_not_echoed(capsys, flag):
    huge = "x" * 100_000
    assert main(["play", "kaboo", *([flag + huge] if "=" in flag else [flag, huge])]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert len(line) < 700


@pytest.mark.parametrize(
    "huge", [[0] * 100_000, ["x"] * 100_000, "x" * 100_000, 10**4000], ids=type
)
@pytest.mark.parametrize("game", ["kaboo", "kungfood"])
def test_a_huge_value_in_a_record_is_not_echoed(tmp_path, game, huge):
    rules = records.find(game).rules()
    fields = json.loads(records.GameRecord(rules, 0, ()).to_json())
    changes = [
        *({name: huge} for name in fields),
        *({"options": {name: huge}} for name in rules.options()),
        {"options": {str(huge): 0}},
        {"options": {"deck_file": {"csv": str(huge)}}},
        {"actions": [huge]},
    ]
    for change in changes:
        (tmp_path / "game.json").write_text(json.dumps(fields | change))
        with pytest.raises(ValueError, match=r"game\.json: ") as caught:
            records.load(tmp_path / "game.json")
        assert len(str(caught.value)) < len(str(tmp_path)) + 300


def test_output_survives_a_code_page_that_lacks_its_letters(monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\n")
    monkeypatch.setattr(sys, "stdout", piped)
    assert main(["--version"]) == 0
    say("李 wins 50% ± 1%")
    assert piped.buffer.getvalue().endswith(b"\\u674e wins 50% \xb1 1%\n")

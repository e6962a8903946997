"""Programs written against the release keep working."""

import importlib
import importlib.util
import json
import os
import pkgutil
import runpy
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import click
import pytest

import cardtable

HERE = Path(__file__).parent
INTERFACE = json.loads((HERE / "interface.json").read_text("utf-8"))
# A warning is laid at the door of our code, or of whatever called or imported it.
OURS = r"(agents|cardtable|experiments|kabooenv|kungfoodenv|__main__|importlib|pkgutil)(\.|$)"
RESOLVE = f"""
import pkgutil, sys, warnings
warnings.filterwarnings("error", module={OURS!r})
for name in sys.argv[1:]:
    pkgutil.resolve_name(name)
"""


def removed():
    if importlib.util.find_spec("cardtable._moves") is None:
        return set()
    return importlib.import_module("cardtable._moves").REMOVED


@pytest.mark.parametrize("page", sorted(HERE.glob("manual/*.txt")), ids=lambda page: page.stem)
def test_the_programs_of_a_page_run(page, saved):
    shutil.copy("records/kaboo-unfinished.json", "game.json")
    sys.path.insert(0, str(saved))
    names, other_bot = {"__name__": "__main__"}, sys.modules.pop("my_bot", None)
    try:
        with warnings.catch_warnings():
            for category in DeprecationWarning, PendingDeprecationWarning, FutureWarning:
                warnings.filterwarnings("error", category=category, module=OURS)
            for program in page.read_text("utf-8").split("# ---\n"):
                if program.startswith("# my_bot.py"):
                    Path("my_bot.py").write_text(program)
                else:
                    exec(compile(program, page.name, "exec"), names)
    finally:
        sys.modules.pop("my_bot", None)
        if other_bot:
            sys.modules["my_bot"] = other_bot


def test_documented_names_import_with_no_warning():
    """In a new process, since a module warns only when it is first imported."""
    root = Path(cardtable.__file__).parents[1]
    done = subprocess.run(
        [sys.executable, "-c", RESOLVE, *INTERFACE["documented"]],
        env={**os.environ, "PYTHONPATH": str(root)},
        cwd=root,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def test_no_documented_name_is_removed():
    assert not set(INTERFACE["documented"]) & set(removed())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", INTERFACE["modules"])
def test_a_module_has_its_names(name):
    module = importlib.import_module(name)
    missing = {f"{name}.{part}" for part in INTERFACE["modules"][name] if not hasattr(module, part)}
    assert missing <= set(removed())


@pytest.mark.filterwarnings("ignore:.*found in sys.modules:RuntimeWarning")
@pytest.mark.parametrize("tool", ["cli", "tune", "scale", "intervals", "fit_outlook"])
def test_a_module_runs_as_a_program(tool, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [tool, "--help"])
    monkeypatch.setattr(sys, "path", [*sys.path])
    with pytest.raises(SystemExit) as stop:
        runpy.run_module(f"experiments.{tool}", run_name="__main__")
    assert stop.value.code == 0
    assert "Usage:" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("words", INTERFACE["flags"])
def test_a_command_has_its_flags_and_their_defaults(words):
    root, *path = words.split()
    command = pkgutil.resolve_name(root)
    for name in path:
        command = command.get_command(click.Context(command), name)
    options = {
        flag: param for param in command.params for flag in param.opts + param.secondary_opts
    }
    assert set(INTERFACE["flags"][words]) <= set(options)
    for flag, was in INTERFACE["flags"][words].items():
        default = options[flag].to_info_dict()["default"]
        # None is no constant: the command works the value out.
        if was is not None and default is not None and not callable(default):
            assert json.loads(json.dumps(default)) == was, flag

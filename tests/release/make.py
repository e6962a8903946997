"""Writes the files of this folder. It runs with the release on the path, and with nothing later."""

import ast
import contextlib
import importlib
import json
import os
import pickle
import pkgutil
import re
import shutil
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

import click
import gymnasium
from click.testing import CliRunner

import agents
import kabooenv
import kungfoodenv
from experiments.cli import cli, main

from . import playing

HERE = Path(__file__).resolve().parent
RELEASE = Path(agents.__file__).parents[1]
PACKAGES = ("agents", "cardtable", "experiments", "kabooenv", "kungfoodenv")
TOOLS = ("tune", "scale", "intervals", "fit_outlook")
PAGES = [RELEASE / "README.md", *sorted(RELEASE.glob("docs/*.md"))]
EAGER = f'''import os


class Bot:
    def act(self, seat):
        with open(os.environ["{playing.DECISION_LOG}"], "a") as log:
            log.write(".")
        return seat.legal_actions[-1]
'''


def blocks(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def started(env, steps):
    env.reset(seed=11)
    playing.play_env(env, steps=steps)
    assert env.outcome is None
    return env


def save_records():
    Path("records").mkdir()
    started(kabooenv.env(num_players=4), 45).record().save("records/kaboo-unfinished.json")
    for name, env in {
        "kaboo": kabooenv.env(num_players=2, pairs=True, max_turns=12),
        "kungfood": kungfoodenv.env(num_players=2),
        "kungfood-deck": kungfoodenv.env(num_players=2, deck_file="mine.csv"),
    }.items():
        env.reset(seed=2**64 - 1)
        playing.play_env(env, steps=10_000)
        env.record(players=["north", "süd"]).save(f"records/{name}.json")
    return {path.name: playing.play_record(path) for path in sorted(Path("records").iterdir())}


def things_to_pickle():
    yield "env-deck", started(kungfoodenv.env(num_players=3, deck_file="mine.csv"), 9)
    for package, title in (kabooenv, "Kaboo"), (kungfoodenv, "KungFood"):
        name = title.lower()
        env = started(package.env(num_players=3), 15)
        yield f"env-{name}", env
        seat = env.seat(env.agent_selection)
        assert seat.view  # so that the view is in the pickle
        yield f"seat-{name}", seat

        env = started(package.env(num_players=2, render_mode="ansi"), 8)
        for seed, agent in enumerate(env.agents):
            env.action_space(agent).seed(seed)
            env.observation_space(agent).seed(seed)
        yield f"spaces-{name}", env

        batch = package.batch(6, seed=1, num_players=2, max_turns=20)
        playing.play_batch(batch, 25)
        yield f"batch-{name}", batch

        names = ["heuristic", "ppo", "search@8"]
        settings = {"opponents": names, "num_players": 2, "max_turns": 20}
        single = gymnasium.make(f"cardtable/{title}-v0", **settings)
        single.reset(seed=2)
        single.step(playing.pick(single.action_masks(), 0))
        yield f"gym-{name}", single
        many = gymnasium.make_vec(f"cardtable/{title}-v0", 6, **settings)
        many.reset(seed=2)
        many.step(many.action_masks().argmax(axis=1))
        yield f"vector-{name}", many

        env = started(package.env(num_players=2), 3)
        bots = [agents.load(bot, env.rules, 4) for bot in {*names, "random", "heuristic@plain"}]
        for bot in bots:
            bot.act(env.seat(env.agent_selection))
        yield f"bots-{name}", (env, sorted(bots, key=repr))


def save_pickles():
    Path("pickles").mkdir()
    for name, thing in things_to_pickle():
        Path(f"pickles/{name}.pickle").write_bytes(pickle.dumps(thing))
    return {path.name: playing.play_pickle(path) for path in sorted(Path("pickles").iterdir())}


def stopped_after(owner, method, calls):
    """As by Ctrl-C."""
    original, made = getattr(owner, method), []

    def stopping(*arguments):
        made.append(original(*arguments))
        if len(made) == calls:
            raise KeyboardInterrupt
        return made[-1]

    return mock.patch.object(owner, method, stopping)


def save_training():
    from experiments.training.run import _Run

    with stopped_after(_Run, "measure", 2):
        assert main([*playing.TRAIN.split(), str(playing.ALL_STEPS)]) == 130
    shutil.rmtree("run/tensorboard")
    os.remove("run/curve.png")
    min(Path("run/snapshots").iterdir()).unlink()
    return {
        "curve": playing.columns(Path("run/curve.csv")),
        "play": playing.play_weights("run/weights.safetensors"),
    }


def save_tournament(name, log):
    from experiments.tournament.journal import Journal

    command, finished = playing.TOURNAMENTS[name].split(), Path(f"{name}-finished")
    finished.mkdir()
    (finished / "eager.py").write_text(EAGER)
    with contextlib.chdir(finished):
        with stopped_after(Journal, "add", 2):
            assert main(command) == 130
        shutil.copytree(".", f"../{name}-stopped")
        log.write_text("")
        assert main(command) == 0
        folder = playing.tournament_folder()
        games, ratings = (
            playing.columns(folder / f"{table}.csv") for table in ("games", "ratings")
        )
        last = int(games["game"][-1])
        numbers = [0, 3, 5, last - 2, last]
        kept = ("game", "deal", "seed", "lineup", "seat", "bot", "win", "score", "ended_by")
        return {
            "folder": folder.name,
            "games": {column: games[column] for column in (*kept, "forfeit", "moves")},
            "ratings": {c: ratings[c] for c in ("bot", "games", "win_rate", "decisions")},
            "seconds_per_decision": ratings["seconds_per_decision"],
            "decisions_left": log.stat().st_size,
            "numbers": numbers,
            "records": playing.game_records(folder, numbers),
        }


def defined_names(tree):
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for part in ast.walk(node):
                if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                    yield part.id


def modules():
    found = {}
    for path in sorted(path for name in PACKAGES for path in (RELEASE / name).rglob("*.py")):
        if path.stem != "__main__":
            name = ".".join(path.relative_to(RELEASE).with_suffix("").parts)
            module = importlib.import_module(name.removesuffix(".__init__"))
            names = set(defined_names(ast.parse(path.read_text("utf-8"))))
            found[module.__name__] = sorted(n for n in names if n[0] != "_" and hasattr(module, n))
    return found


def documented(module_names):
    examples = [path.read_text("utf-8") for path in RELEASE.glob("examples/*.py")]
    text = "\n".join([*examples, *(page.read_text("utf-8") for page in PAGES)])
    names = set(re.findall(rf"(?<![\w/.])(?:{'|'.join(PACKAGES)})(?:\.\w+)+", text))
    names |= {f"cardtable.records.{name}" for name in ("load", "GameRecord")}
    for source in [*examples, *(block for page in PAGES for block in blocks(page))]:
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith(PACKAGES):
                names |= {f"{node.module}.{alias.name}" for alias in node.names}
    for module in module_names:
        exported = getattr(importlib.import_module(module), "__all__", ())
        names |= {f"{module}.{name}" for name in exported}
    names = sorted(name for name in names if not name.endswith(".md"))
    for name in names:
        pkgutil.resolve_name(name)
    return names


def flags(root, command, path=()):
    """Each flag with its default, for a command and for all below it."""
    options = (param for param in command.params if isinstance(param, click.Option))
    found = {
        " ".join((root, *path)): {
            flag: option.to_info_dict()["default"]
            for option in options
            for flag in option.opts + option.secondary_opts
        }
    }
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            found |= flags(root, command.get_command(None, name), (*path, name))
    return found


def write_json(name, sections):
    """A line for each entry of each section."""

    def entries(section):
        if not isinstance(section, dict):
            return json.dumps(section)
        lines = (f'  "{key}": {json.dumps(value)}' for key, value in section.items())
        return "{\n" + ",\n".join(lines) + "\n }"

    body = ",\n".join(f' "{key}": {entries(section)}' for key, section in sections.items())
    (HERE / name).write_text("{\n" + body + "\n}\n")


def write_interface():
    listed, commands = modules(), flags("experiments.cli:cli", cli)
    for tool in TOOLS:
        root = f"experiments.{tool}:main"
        commands |= flags(root, pkgutil.resolve_name(root))
    sections = {"modules": listed, "documented": documented(listed), "flags": commands}
    write_json("interface.json", sections)
    (HERE / "manual").mkdir(exist_ok=True)
    for page in PAGES:
        if programs := blocks(page):
            (HERE / "manual" / f"{page.stem.lower()}.txt").write_text("# ---\n".join(programs))


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def write_saved():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        log = Path(folder, "decisions")
        os.environ[playing.DECISION_LOG] = str(log)
        Path("mine.csv").write_text(blocks(RELEASE / "docs/decks.md", "csv")[0])
        Path("built-in.csv").write_bytes(built_in_deck())
        expected = {
            "decks": {name: playing.play_deck(name) for name in ("mine.csv", "built-in.csv")},
            "records": save_records(),
            "pickles": save_pickles(),
            **{name: save_tournament(name, log) for name in playing.TOURNAMENTS},
            "training": save_training(),
        }
        log.unlink()
        for cache in list(Path().rglob("__pycache__")):
            shutil.rmtree(cache)
        with tarfile.open(HERE / "saved.tar.xz", "w:xz") as archive:
            for name in sorted(os.listdir()):
                archive.add(name, filter=without_owner)
    write_json("expected.json", expected)


def built_in_deck():
    return CliRunner().invoke(cli, ["deck"], catch_exceptions=False).stdout_bytes


if __name__ == "__main__":
    write_interface()
    write_saved()

"""Writes the folder of a release. It runs with that release on the path, and nothing later."""

import contextlib
import json
import os
import pickle
import re
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

import gymnasium
import numpy as np
from click.testing import CliRunner
from sb3_contrib import MaskablePPO

import agents
import kabooenv
import kungfoodenv
from experiments.cli import cli, main
from kungfoodenv import kungfood_v1

from . import playing

HERE = Path(__file__).resolve().parent / sys.argv[1]
RELEASE = Path(agents.__file__).parents[1]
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

    learning = {"num_players": 2, "observation": "float", "actions": "sensible"}
    yield "env-v1", started(kungfood_v1.env(**learning), 9)
    yield "env-memory", started(kabooenv.env(num_players=2, memory="none"), 9)
    batch = kungfood_v1.batch(6, seed=1, skip_forced=True, max_turns=20, **learning)
    playing.play_batch(batch, 25)
    yield "batch-v1", batch
    parallel = kabooenv.parallel_env(skip_forced=True, **learning)
    parallel.reset(seed=3)
    yield "parallel-kaboo", parallel
    many = agents.sb3_env("kungfood-v1", 6, seed=2, max_episode_steps=20, **learning)
    many.reset()
    many.step(many.action_masks().argmax(axis=1))
    yield "sb3-v1", many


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


def save_training(name):
    from experiments.training.run import _Run

    with stopped_after(_Run, "measure", 2):
        assert main([*playing.TRAININGS[name].split(), str(playing.ALL_STEPS)]) == 130
    folder = Path(name)
    shutil.rmtree(folder / "tensorboard")
    os.remove(folder / "curve.png")
    min((folder / "snapshots").iterdir()).unlink()
    return {
        "curve": playing.columns(folder / "curve.csv"),
        "play": playing.play_weights(folder / "weights.safetensors"),
    }


def save_exploit():
    Path("exploit").mkdir()
    shutil.copy("eager.py", "exploit")
    with contextlib.chdir("exploit"):
        assert main(playing.EXPLOIT.split()) == 0
        (result,) = Path("runs").glob("*/exploit.json")
        for spare in "tensorboard", "snapshots":
            shutil.rmtree(result.with_name(spare))
        return {"folder": result.parent.name, "steps": 256}


def save_model(**settings):
    model = MaskablePPO(
        "MlpPolicy",
        agents.sb3_env("kaboo", 8, seed=0, num_players=2, **settings),
        n_steps=8,
        policy_kwargs={"net_arch": [4]},
        seed=0,
    )
    model.learn(64).save(HERE / "model.zip")
    played = {"settings": settings, "actions": playing.play_model(model, **settings)}
    (HERE / "model.json").write_text(json.dumps(played) + "\n")


def save_onnx():
    """A linear network, whose chances are the softmax of its logits within the mask."""
    from onnx import TensorProto, helper, numpy_helper, save

    batch = kabooenv.batch(1, num_players=2, observation="float")
    inputs, actions = batch.layout.size, len(batch.action_names)
    weights = np.random.default_rng(0).integers(-2, 3, (inputs, actions)).astype(np.float32) / 8
    graph = helper.make_graph(
        [
            helper.make_node("MatMul", ["observations", "weights"], ["logits"]),
            helper.make_node("Where", ["masks", "logits", "barred"], ["masked"]),
            helper.make_node("Softmax", ["masked"], ["chances"]),
        ],
        "mine",
        [
            helper.make_tensor_value_info("observations", TensorProto.FLOAT, [None, inputs]),
            helper.make_tensor_value_info("masks", TensorProto.BOOL, [None, actions]),
        ],
        [helper.make_tensor_value_info("chances", TensorProto.FLOAT, [None, actions])],
        [
            numpy_helper.from_array(weights, "weights"),
            numpy_helper.from_array(np.array(-1e9, np.float32), "barred"),
        ],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {"observation": "float", "actions": "sensible"})
    save(model, "mine.onnx")
    return playing.play_weights(Path("mine.onnx"))


def save_decks():
    deck = blocks(RELEASE / "docs/decks.md", "csv")[0]
    Path("mine.csv").write_text(deck)
    Path("built-in.csv").write_bytes(built_in_deck())
    for encoding in "utf-16", "cp1252":
        Path(f"{encoding}.csv").write_text(deck.replace("Jab", "Crème brûlée"), encoding)
    return {path.name: playing.play_deck(path) for path in sorted(Path().glob("*.csv"))}


def save_tournament(name):
    from experiments.tournament.storage.journal import Journal

    command, finished = playing.TOURNAMENTS[name].split(), Path(f"{name}-finished")
    finished.mkdir()
    (finished / "eager.py").write_text(EAGER)
    with contextlib.chdir(finished):
        with stopped_after(Journal, "add", 1 if name == "onnx" else 2):
            assert main(command) == 130
        shutil.copytree(".", f"../{name}-stopped")
        assert main(command) == 0
        folder = playing.tournament_folder()
        games, ratings = (
            playing.columns(folder / f"{table}.csv") for table in ("games", "ratings")
        )
        last = int(games["game"][-1])
        numbers = [0, 3, last]
        kept = ("game", "deal", "seed", "lineup", "seat", "bot", "win", "score", "ended_by")
        return {
            "folder": folder.name,
            "games": {column: games[column] for column in (*kept, "forfeit", "moves")},
            "ratings": {c: ratings[c] for c in ("bot", "games", "win_rate", "decisions")}
            | {"adjusted_win_rate": ratings["adjusted_win_rate"]},
            "seconds_per_decision": ratings["seconds_per_decision"],
            "numbers": numbers,
            "records": playing.game_records(folder, numbers),
        }


def write_json(name, sections):
    """A line for each entry of each section."""

    def entries(section):
        if not isinstance(section, dict):
            return json.dumps(section)
        lines = (f'  "{key}": {json.dumps(value)}' for key, value in section.items())
        return "{\n" + ",\n".join(lines) + "\n }"

    body = ",\n".join(f' "{key}": {entries(section)}' for key, section in sections.items())
    (HERE / name).write_text("{\n" + body + "\n}\n")


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def write_saved():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        log = Path(folder, "decisions")
        os.environ[playing.DECISION_LOG] = str(log)
        Path("eager.py").write_text(EAGER)
        expected = {
            "decks": save_decks(),
            "records": save_records(),
            "pickles": save_pickles(),
            "mine.onnx": save_onnx(),
            **{name: save_tournament(name) for name in playing.TOURNAMENTS},
            "training": save_training("run"),
            "training-kaboo": save_training("run-kaboo"),
            "exploit": save_exploit(),
        }
        log.unlink()
        for cache in list(Path().rglob("__pycache__")):
            shutil.rmtree(cache)
        with tarfile.open(HERE / "saved.tar.xz", "w:xz", preset=9) as archive:
            for name in sorted(os.listdir()):
                archive.add(name, filter=without_owner)
    write_json("expected.json", expected)


def built_in_deck():
    return CliRunner().invoke(cli, ["deck"], catch_exceptions=False).stdout_bytes


if __name__ == "__main__":
    save_model(observation="float", actions="sensible")
    write_saved()

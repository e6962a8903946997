"""How long `rate` takes, and whether a baseline that enters as a stranger gets its own rating."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import agents
from cardtable.core.extras import require
from experiments.bench.timing import on_cores
from experiments.rating import rate
from experiments.rating.baselines import baselines_for
from experiments.rating.leaderboard import BOARDS
from experiments.tournament.output.summary import elo, span, title

_RATE = """
import sys, agents, kabooenv, numpy as np
from experiments.rating import rate

def load(file):
    if file.endswith(".zip"):
        from sb3_contrib import MaskablePPO
        return MaskablePPO.load(file)
    w1, b1, w2, b2, w3, b3 = np.load(file).values()
    def best(observations, masks):
        logits = np.tanh(np.tanh(observations @ w1.T + b1) @ w2.T + b2) @ w3.T + b3
        return np.eye(len(b3))[np.where(masks, logits, -np.inf).argmax(axis=1)]
    return agents.Policy(best, observation="float", actions="sensible")

out, *files = sys.argv[1:]
rate(kabooenv.Rules(num_players=2), list(map(load, files)), precision=10, out=out, workers=1)
"""


def rows() -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _strangers(Path(folder))
        yield from _times(_checkpoints(Path(folder)), Path(folder))


def _strangers(folder: Path) -> Iterator[tuple[str, str]]:
    for name, (rules, *_) in BOARDS.items():
        published = baselines_for(rules).estimates
        ratings = rate(rules, list(published), out=folder / name, progress=False)
        for bot, (own, *_) in published.items():
            rating = ratings[bot].rating
            found = f"{elo(rating.value)} ({span(rating, elo)}); published {elo(own)}"
            yield f"{title(rules)}: {bot} as a stranger", found


def _checkpoints(folder: Path) -> list[Path]:
    """Ten from the second half of a run. An untrained network wins too rarely to be rated so."""
    require("train", "sb3_contrib")
    from sb3_contrib import MaskablePPO

    env, layers = agents.sb3_env("kaboo", 256, num_players=2), {"net_arch": [128, 128]}
    model = MaskablePPO("MlpPolicy", env, 1e-3, 32, 1024, 3, 1.0, policy_kwargs=layers, seed=0)
    model.learn(500_000)
    files = [folder / f"{checkpoint}.npz" for checkpoint in range(10)]
    for file in files:
        model.learn(50_000, reset_num_timesteps=False).save(file.with_suffix(".zip"))
        actor = model.policy.mlp_extractor.policy_net, model.policy.action_net
        np.savez(file, *(array.detach().numpy() for part in actor for array in part.parameters()))
    return files


def _times(files: list[Path], folder: Path) -> Iterator[tuple[str, str]]:
    def seconds(out: str, *rated: Path) -> float:
        began, environment = time.perf_counter(), os.environ | {"OMP_NUM_THREADS": "1"}
        with on_cores(1):
            subprocess.check_call(
                [sys.executable, "-c", _RATE, folder / out, *rated], env=environment
            )
        return time.perf_counter() - began

    seconds("compiling", files[-1])
    one, ten = seconds("one", files[-1]), seconds("ten", *files)
    yield "Kaboo: a 128 by 128 network in NumPy to ± 10 Elo, with start-up", f"{one:.1f} s"
    yield "Kaboo: ten of its checkpoints", f"{ten:.1f} s, {ten / one:.1f} times one"
    model = seconds("model", files[-1].with_suffix(".zip"))
    yield "Kaboo: that one as a MaskablePPO, with torch's start-up", f"{model:.1f} s"

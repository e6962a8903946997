"""Start-up time and memory, each measured in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from cardtable.core.extras import require
from cardtable.core.registry import find
from experiments.games import NAMES

_FIRST_STEP = """
import time, {package}
env = {package}.env()
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
print(time.time())
"""

_ON_TO_A_TOURNAMENT = """
import agents
env = agents.sb3_env("{name}", 8, num_players=2)
env.reset()
env.step(env.action_masks().argmax(axis=1))
print(time.time())
from experiments.tournament import Settings, tournament
tournament(Settings(env.rules, ["ppo", "heuristic"], 4, out={out!r}, workers=1), progress=False)
print(time.time())
"""

_MEMORY = """
import psutil, {package}
def used():
    return psutil.Process().memory_info().rss
def play(batch, steps):
    for _ in range(steps):
        batch.step(batch.random_actions())
play({package}.batch(8, 0), 1)
before = used()
batch = {package}.batch({size}, 0)
play(batch, 10)
early = used()
play(batch, {steps} // {size})
print(early - before, used() - early)
"""


def _printed(name: str, script: str, cache: str | None = None, **values: object) -> list[float]:
    package = find(name).rules.__module__.partition(".")[0]
    command = [sys.executable, "-c", script.format(name=name, package=package, **values)]
    environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})
    return list(map(float, subprocess.check_output(command, env=environment).split()))


def _seconds(name: str, script: str, folder: str) -> list[float]:
    began = time.time()
    return [then - began for then in _printed(name, script, folder, out=f"{folder}/tournament")]


def start_up() -> Iterator[tuple[str, str]]:
    require("train", "stable_baselines3")
    for name in NAMES:
        with tempfile.TemporaryDirectory() as folder:
            cold = _seconds(name, _FIRST_STEP + _ON_TO_A_TOURNAMENT, folder)
            warm = sorted(_seconds(name, _FIRST_STEP, folder)[0] for _ in range(5))[2]
        title = find(name).title
        yield (
            f"{title}, from an empty cache to a step of env; of sb3_env; to a tournament with ppo",
            "; ".join(f"{seconds:.0f}" for seconds in cold) + " s",
        )
        yield f"{title}, once cached, to a step of env", f"{warm:.2f} s"


def memory(size: int = 1_000_000, steps: int = 100_000_000) -> Iterator[tuple[str, str]]:
    require("bench", "psutil")
    for name in NAMES:
        title, used = find(name).title, _printed(name, _MEMORY, size=size, steps=0)[0]
        yield f"{title}, a game in a raw batch of {size:,}", f"{used / size:,.0f} bytes"
        gained = _printed(name, _MEMORY, size=1024, steps=steps)[1]
        yield f"{title}, gained over {steps:,} steps", f"{gained / 1024:,.0f} KiB"

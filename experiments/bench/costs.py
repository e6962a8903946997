"""Start-up time and memory, each measured in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time

from cardtable.core.game import Rules

_FIRST_STEP = """
import {package}
env = {package}.env()
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
"""

_EVERY_KERNEL = """
batch = {package}.batch(8, 0)
batch.step(batch.random_actions())
env.seat("player_0").observation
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


def _run(rules: Rules, script: str, cache: str | None = None, **values: int) -> tuple[float, str]:
    code = script.format(package=type(rules).__module__.partition(".")[0], **values)
    environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})
    began = time.perf_counter()
    command = [sys.executable, "-W", "ignore", "-c", code]
    printed = subprocess.check_output(command, env=environment, text=True)
    return time.perf_counter() - began, printed


def start_up(rules: Rules) -> list[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as cache:
        cold = _run(rules, _FIRST_STEP + _EVERY_KERNEL, cache)[0]
        warm = sorted(_run(rules, _FIRST_STEP, cache)[0] for _ in range(5))[2]
    return [
        ("first compile: environment, batch and seats", f"{cold:.1f} s"),
        ("start-up once cached, to the first step", f"{warm:.2f} s"),
    ]


def memory(rules: Rules, steps: int = 100_000_000) -> list[tuple[str, str]]:
    def measure(size: int, steps: int) -> list[int]:
        return [int(word) for word in _run(rules, _MEMORY, size=size, steps=steps)[1].split()]

    small, large = measure(100_000, 0)[0], measure(1_000_000, 0)[0]
    return [
        ("memory of 1,000,000 games / of 100,000", f"{large / small:.1f}"),
        (f"memory gained over {steps:,} steps", f"{measure(1024, steps)[1] / 1024:,.0f} KiB"),
    ]

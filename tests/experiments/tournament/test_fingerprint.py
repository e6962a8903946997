"""Bots that may play differently have different fingerprints, and equal ones the same."""

import dataclasses
import enum
import functools
import logging
import random
import sqlite3
import threading
from typing import NamedTuple

import numba
import numpy as np
import pytest
import torch

from experiments.tournament.hosting.fingerprint import Fingerprint


def script(source, **names):
    exec(source, names := {"__name__": "__main__", **names})
    return names["bot"]


def closure(n):
    return lambda seat: n


def attribute(n):
    return script("class bot:\n level = n\n def act(self, seat): return self.level", n=n)


def instance(n):
    @dataclasses.dataclass(slots=True)
    class Bot:
        level: int

    return Bot(n)


def named(n):
    class Level(enum.Enum):
        LOW, HIGH = 1, 2

    class Bot(NamedTuple):
        level: Level

    return Bot(Level(n))


def network(n):
    torch.manual_seed(n)
    return closure(torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.ReLU()).bfloat16())


def circle(n):
    held = [n]
    held.append(held)
    return held


MAKERS = {
    "closure": closure,
    "class attribute": attribute,
    "instance": instance,
    "enum in a named tuple": named,
    "network": network,
    "circle": circle,
    "code": lambda n: script(f"def bot(seat): return {n}"),
    "global": lambda n: script("def bot(seat): return n", n=n),
    "global of a helper": lambda n: script(
        "f = lambda: [n for _ in 'a']\nbot = lambda _: f()", n=n
    ),
    "default": lambda n: script("def bot(seat, *, level=n): return level", n=n),
    "property": lambda n: script("class bot:\n level = property(lambda _: n)", n=n),
    "base class": lambda n: type("Bot", (attribute(n),), {}),
    "method": lambda n: attribute(n)().act,
    "partial": lambda n: functools.partial(max, n),
    "cached": lambda n: functools.cache(closure(n)),
    "compiled": lambda n: numba.njit(closure(n)),
    "decorated": lambda n: torch.no_grad()(closure(n)),
    "array": lambda n: closure(np.arange(5000) * (np.arange(5000) != 2500 + n)),
    "set": lambda n: closure({"a", "b", n}),
    "own generator": lambda n: closure(random.Random(n)),
    "generator of NumPy": lambda n: closure(np.random.default_rng(n)),
    "with plumbing": lambda n: closure((n, threading.Lock(), logging.getLogger(), random.choice)),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_a_value_counts_wherever_a_bot_holds_it(kind):
    one = Fingerprint(MAKERS[kind](1))
    random.random()
    again, other = (Fingerprint(MAKERS[kind](n)) for n in (1, 2))
    assert one.digest == again.digest != other.digest
    assert not one.opaque


def test_a_global_that_it_never_reads_does_not_count():
    one, other = (Fingerprint(script("def bot(seat): return 0", n=n)) for n in (1, 2))
    assert one.digest == other.digest


def test_a_model_file_or_a_variable_that_it_names_counts(tmp_path, monkeypatch):
    bot, digests = closure((tmp_path / "net.onnx", "BOT_LEVEL")), set()
    for content, level in ("a1", "b1", "b2", "b2"):
        (tmp_path / "net.onnx").write_text(content)
        monkeypatch.setenv("BOT_LEVEL", level)
        digests.add(Fingerprint(bot).digest)
    assert len(digests) == 3


def test_what_cannot_be_seen_through_is_said_to_be_so():
    deep = functools.reduce(lambda inner, _: [inner], range(5000), [])
    for held in (sqlite3.connect(":memory:"), (n for n in range(3)), deep, "/in/some/folder.onnx"):
        assert Fingerprint(closure(held)).opaque

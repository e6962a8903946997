"""Exact exploitability and `solve` on small Kaboo, in processor time."""

import importlib.util
import itertools
import math
import time
import tracemalloc
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import agents
from agents.exact import exploitability, solve
from agents.exact.tree import tree_of
from cardtable.compiler import Array
from cardtable.core.observer import Observer
from kabooenv.smallkaboo_v0 import Rules

_SETTINGS: dict[str, Any] = {"observation": "float", "actions": "sensible"}
_WIDTH = 128


def rows() -> Iterator[tuple[str, str]]:
    one = Rules(max_turns=1)
    for warm_up in "random", _mlp(one), solve(one):
        exploitability(warm_up, one)
    if importlib.util.find_spec("pyspiel"):
        yield "one turn, against OpenSpiel's nash_conv", _against_openspiel(one)
    for turns, words in (2, "two turns"), (3, "three turns"):
        rules = Rules(max_turns=turns)
        policy = _mlp(rules)
        if turns == 3:  # it would take most of the time of a smaller game
            tracemalloc.start()
        first, later = (_timed(exploitability, policy, rules)[0] for _ in range(2))
        peak = tracemalloc.get_traced_memory()[1] / 1e9
        memory = f"; {peak:.1f} GB allocated" if peak else ""
        tracemalloc.stop()
        yield f"{words}, an MLP", f"{first:.1f} s, then {later:.2f} s{memory}"
        seconds = _timed(solve, rules, 1e-3)[0]
        yield f"{words}, solve to 0.001", f"{seconds:.1f} s, once the tree is built"
    tree_of.cache_clear()


def _against_openspiel(rules: Rules) -> str:
    from open_spiel.python.algorithms.exploitability import nash_conv
    from open_spiel.python.policy import UniformRandomPolicy

    from cardtable.openspiel import load_game

    game = load_game(rules)
    theirs, expected = _timed(nash_conv, game, UniformRandomPolicy(game))
    tree_of.cache_clear()
    ours, result = _timed(exploitability, "random", rules)
    if not math.isclose(result.nash_conv, expected):
        raise RuntimeError(f"NashConv is {result.nash_conv} here, and {expected} in OpenSpiel")
    return f"{ours:.2f} s with its tree, for {theirs:.0f} s: {theirs / ours:,.0f} times as fast"


def _mlp(rules: Rules) -> agents.Policy:
    """Two hidden layers, with random weights."""
    sizes = Observer(rules, **_SETTINGS).layout.size, _WIDTH, _WIDTH, len(rules.action_names)
    rng = np.random.default_rng(0)
    *hidden, last = (
        rng.standard_normal(shape, np.float32) / 10 for shape in itertools.pairwise(sizes)
    )

    def forward(observations: Array, masks: Array) -> Array:
        for layer in hidden:
            observations = np.maximum(observations @ layer, 0)
        return np.exp(observations @ last) * masks

    return agents.Policy(forward, **_SETTINGS)


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    began = time.process_time()
    result = function(*arguments)
    return time.process_time() - began, result

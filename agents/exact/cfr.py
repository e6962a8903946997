"""An equilibrium for two players, by discounted CFR (Brown and Sandholm, AAAI 2019)."""

import itertools
import math
import numbers
from collections.abc import Callable

import numpy as np

from agents.exact.best_response import Exploitability, evaluate
from agents.exact.progress import progress
from agents.exact.strategy import table_of
from agents.exact.tree import Tree, tree_of
from agents.tabular import TabularBot
from cardtable.compiler import Array, Record, inlined, kernel
from cardtable.core.game import Rules
from cardtable.core.text import short_repr

LEAST_TARGET = 1e-6  # a file holds its probabilities as float32
ALPHA, GAMMA = 1.5, 2  # by which gains and the average are discounted; losses are halved


def solve(
    rules: Rules, target: float = 1e-3, report: Callable[[int, Exploitability], None] | None = None
) -> TabularBot:
    """A bot whose exploitability, as measured, is at most `target`.

    `report` is told the number of iterations and the result at each measurement.
    """
    if not (isinstance(target, numbers.Real) and target >= LEAST_TARGET):
        raise ValueError(f"target must be {LEAST_TARGET:f} or more, not {short_repr(target)}")
    if rules.num_players != 2:
        raise ValueError(
            f"CFR finds an equilibrium only for num_players=2, not {rules.num_players}"
        )
    tree = tree_of(rules)
    if not np.allclose(tree.payoffs[:, 0], -tree.payoffs[:, 1], atol=1e-12):
        raise ValueError(
            f"CFR finds an equilibrium only of a zero-sum game, which {rules.game.id} is not "
            f"with reward={rules.reward!r}"
        )
    regrets, average, plan = np.zeros((3, tree.size))
    strategy = _proportional(tree, regrets)
    tree.update_plan(1, strategy, plan)
    next_measure = 10
    with progress("Solving", -math.log(min(target, 0.5))) as show:
        for iteration in itertools.count(1):
            kept = (iteration - 1) ** ALPHA / ((iteration - 1) ** ALPHA + 1)
            for seat, rows in enumerate(tree.rows):
                values = tree.earnings(seat, plan)
                _update_regrets(tree.infosets, rows, values, kept, regrets, strategy)
                tree.update_plan(seat, strategy, plan)
            average += iteration**GAMMA * plan
            if iteration == next_measure:
                next_measure += 10 * (1 + iteration // 100)
                mean = _proportional(tree, average)
                result = evaluate(tree, mean)
                if report:
                    report(iteration, result)
                if result.exploitability <= target:
                    break
                show(-math.log(result.exploitability))
    return TabularBot("equilibrium", rules, 0, table_of(tree, mean), result.exploitability)


def _proportional(tree: Tree, weights: Array) -> Array:
    strategy = np.zeros(tree.size)
    _match_all(tree.infosets, weights, strategy)
    return strategy


@inlined
def _match(infoset: Record, weights: Array, strategy: Array) -> None:
    """Each action in proportion to its weight, if that is above 0. If none is, all alike."""
    total = 0.0
    for sequence in range(infoset.first, infoset.stop):
        total += max(weights[sequence], 0.0)
    for sequence in range(infoset.first, infoset.stop):
        even = 1 / (infoset.stop - infoset.first)
        strategy[sequence] = max(weights[sequence], 0.0) / total if total > 0 else even


@kernel()
def _match_all(infosets: Array, weights: Array, strategy: Array) -> None:
    for infoset in infosets:
        _match(infoset, weights, strategy)


@kernel()
def _update_regrets(
    infosets: Array, rows: Array, values: Array, kept: float, regrets: Array, strategy: Array
) -> None:
    """From the last choices back, so that `values` come to hold the counterfactual values."""
    for row in rows[::-1]:
        infoset, mean = infosets[row], 0.0
        for sequence in range(infoset.first, infoset.stop):
            mean += strategy[sequence] * values[sequence]
        for sequence in range(infoset.first, infoset.stop):
            discount = kept if regrets[sequence] > 0 else 0.5
            regrets[sequence] = discount * regrets[sequence] + values[sequence] - mean
        _match(infoset, regrets, strategy)
        values[infoset.parent] += mean

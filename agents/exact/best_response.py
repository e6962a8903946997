"""Exact exploitability: what each seat gains by a best response to the others."""

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from agents.exact.strategy import strategy_of, table_of
from agents.exact.tree import Tree, tree_of
from agents.policy import PolicyBot
from agents.registry import load
from agents.tabular import Table, TabularBot
from cardtable.compiler import Array, kernel
from cardtable.core.game import Rules
from cardtable.core.state_array import StateArray


@dataclass(frozen=True)
class Exploitability:
    """In the game's rewards. A tuple has an entry for each seat."""

    values: tuple[float, ...]  # when all play the policy
    best_response_values: tuple[float, ...]  # when that seat alone plays a best response
    nash_conv: float  # the sum of the seats' gains
    exploitability: float  # their mean
    information_states: tuple[int, ...]  # those with more than one legal action
    rules: Rules = field(repr=False)
    _responses: Table = field(repr=False, compare=False)

    @functools.cached_property
    def best_response(self) -> TabularBot:
        """A bot that plays it, at whichever seat it is given."""
        return TabularBot("best-response", self.rules, 0, self._responses)

    def figures(self) -> dict[str, Any]:
        """By name, for JSON."""
        names = "values", "best_response_values", "nash_conv", "exploitability"
        return {name: getattr(self, name) for name in (*names, "information_states")}


def exploitability(policy: Any, rules: Rules) -> Exploitability:
    """How far a policy is from equilibrium. A best response recalls all that its seat has seen.

    `policy` is anything that `agents.load` takes and that has probabilities, or a list with one
    for each seat.
    """
    is_list = isinstance(policy, list | tuple)
    bots = [load(each, rules) for each in (policy if is_list else [policy])]
    if is_list and len(bots) != rules.num_players:
        raise ValueError(f"give one policy, or {rules.num_players}: one for each seat")
    for bot in bots:
        if bot.rules != rules:
            raise ValueError(f"{bot.name} was loaded for {bot.rules}, and cannot play {rules}")
        if not isinstance(bot, PolicyBot):  # one with no probabilities says so before the tree
            bot.chances(StateArray.dealt(rules, 0))
    tree = tree_of(rules)
    return evaluate(tree, strategy_of(tree, bots if is_list else bots * rules.num_players))


def evaluate(tree: Tree, strategy: Array) -> Exploitability:
    seats, plan = range(tree.rules.num_players), np.empty(tree.size)
    for seat in seats:
        tree.update_plan(seat, strategy, plan)
    values, bests, responses = [], [], np.zeros(tree.size, np.uint8)
    for seat in seats:
        earnings = tree.earnings(seat, plan)
        values.append(float(earnings @ plan))
        _respond(tree.infosets, tree.rows[seat], earnings, responses)
        bests.append(float(earnings[seat]))
    gain = max(0.0, sum(bests) - sum(values))  # or rounding could take it below 0
    counts, table = tuple(map(len, tree.rows)), table_of(tree, responses)
    return Exploitability(
        tuple(values), tuple(bests), gain, gain / len(seats), counts, tree.rules, table
    )


@kernel()
def _respond(infosets: Array, rows: Array, values: Array, responses: Array) -> None:
    """From the last choices back, marks the best sequence, and adds its value to its parent's."""
    for row in rows[::-1]:
        infoset = infosets[row]
        best = infoset.first
        for sequence in range(infoset.first, infoset.stop):
            best = sequence if values[sequence] > values[best] else best
        responses[best] = 1
        values[infoset.parent] += values[best]

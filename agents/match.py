"""One bot against a table of another, for tuning and for learning curves."""

from typing import Any, NamedTuple

import numpy as np

from agents.bot import Bot
from agents.policy import Policy, as_policy
from agents.registry import load
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.options import IntRange
from cardtable.core.rng import check_seed, fold_in
from cardtable.core.state_array import StateArray

_CHUNK = 1024  # deals that fit in the processor's cache
_SEATS = 2**62  # the key of the bots' seed, with the challenger in seat 0
_Z = 1.96


class WinRate(NamedTuple):
    mean: float
    margin: float  # within which its 95% interval lies, on either side
    games: int

    def __str__(self) -> str:
        return f"{self.mean:.1%} ± {self.margin:.1%}"


def win_rate(
    challenger: Any, table: Any, deals: int, seed: int, rules: Rules | None = None
) -> WinRate:
    """Of bots as `agents.load` takes them. `rules` are by default those that either one knows.

    Each deal is played from every seat, so the interval is over deals. A game that nobody wins
    counts as lost.
    """
    bots = [as_policy(bot) for bot in (challenger, table)]
    known = [bot.rules for kind in (Bot, Policy) for bot in bots if isinstance(bot, kind)]
    if (rules := rules or next(filter(None, known), None)) is None:
        raise ValueError("neither bot tells which game to play: give rules=, such as env.rules")
    own, others = (load(bot, rules) for bot in bots)
    return over_deals(win_shares(own, others, deal_seeds(deals, seed)), rules.num_players)


def deal_seeds(deals: int, seed: int) -> Array:
    return fold_in(fold_in(check_seed(seed), 2**62), np.arange(IntRange(1)("deals", deals)))


def from_every_seat(rules: Rules, deals: Array) -> tuple[StateArray, Array, Array]:
    """A game for each deal and seat, the challenger's seat in each, and the bots' seeds."""
    seats = np.tile(np.arange(rules.num_players), len(deals))
    seeds = np.repeat(deals, rules.num_players)
    return StateArray.dealt(rules, seeds), seats, fold_in(seeds, _SEATS + seats)


def over_deals(means: Array, players: int) -> WinRate:
    """From a mean for each deal: Wilson's interval, with the variance of the sample."""
    deals, mean = len(means), float(means.mean())
    shift = _Z**2 * abs(mean - 0.5)
    half = _Z * np.sqrt(deals * means.var() + _Z**2 / 4)
    return WinRate(mean, float((shift + half) / (deals + _Z**2)), deals * players)


def win_shares(challenger: Bot, table: Bot, deals: Array) -> Array:
    """The challenger's share of the win on each deal, averaged over all the seats."""
    return results(challenger, table, deals)[0]


def results(challenger: Bot, table: Bot, deals: Array) -> tuple[Array, Array]:
    """`win_shares`, and the share of each deal's games that nobody wins."""
    won, drawn, players = np.zeros(len(deals)), np.zeros(len(deals)), challenger.rules.num_players
    for first in range(0, len(deals), _CHUNK):
        some = slice(first, first + _CHUNK)
        for seat in range(players):  # in turn, or one call of a bot would see a deal from two sides
            states = StateArray.dealt(challenger.rules, deals[some])
            _play(challenger, table, states, seat, fold_in(deals[some], _SEATS + seat))
            won[some] += states.win_shares[:, seat]
            drawn[some] += ~states.winners.any(axis=1)
    return won / players, drawn / players


def _play(challenger: Bot, table: Bot, states: StateArray, seat: int, seeds: Array) -> None:
    own = np.full(len(states), 1 << seat, np.uint8)
    rewards = np.zeros((len(states), states.rules.num_players), np.float32)
    challenger.prepare(states)
    table.prepare(states)
    while not states.over.all():
        moves = challenger.play_seats(states, own, seeds, rewards)
        if not moves + table.play_seats(states, ~own, seeds, rewards):
            raise ValueError(f"{challenger.name} or {table.name} was asked, and did not move")

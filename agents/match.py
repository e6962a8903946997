"""One bot against a table of another, for tuning and for learning curves."""

from typing import NamedTuple

import numpy as np

from agents.bot import Bot
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray

_CHUNK = 512  # deals that fit in the processor's cache


class WinRate(NamedTuple):
    mean: float
    margin: float  # half the width of a 95% interval
    games: int

    def __str__(self) -> str:
        return f"{self.mean:.1%} ± {self.margin:.1%}"


def deal_seeds(deals: int, seed: int) -> Array:
    return fold_in(fold_in(seed, 2**62), np.arange(deals))


def from_every_seat(rules: Rules, deals: Array) -> tuple[StateArray, Array, Array]:
    """A game for each deal and seat, the challenger's seat in each, and the bots' seeds."""
    seats = np.tile(np.arange(rules.num_players), len(deals))
    seeds = np.repeat(deals, rules.num_players)
    return StateArray.dealt(rules, seeds), seats, fold_in(seeds, 2**62 + seats)


def over_deals(means: Array, players: int) -> WinRate:
    """From a mean for each deal."""
    deals = len(means)
    margin = 1.96 * means.std(ddof=1) / np.sqrt(deals) if deals > 1 else 1.0
    return WinRate(float(means.mean()), float(margin), deals * players)


def win_shares(challenger: Bot, table: Bot, deals: Array) -> Array:
    """The challenger's share of the win on each deal, averaged over all the seats."""
    players = challenger.rules.num_players
    states, seats, bot_seeds = from_every_seat(challenger.rules, deals)
    own = (1 << seats).astype(np.uint8)
    rewards = np.zeros((len(states), players), np.float32)
    challenger.prepare(states)
    table.prepare(states)
    while not states.over.all():
        moves = challenger.play_seats(states, own, bot_seeds, rewards)
        if not moves + table.play_seats(states, ~own, bot_seeds, rewards):
            raise ValueError(f"{challenger.name} or {table.name} was asked, and did not move")
    return states.win_shares[np.arange(len(states)), seats].reshape(-1, players).mean(axis=1)


def win_rate(challenger: Bot, table: Bot, deals: int, seed: int) -> WinRate:
    """Each deal is played from every seat, so the interval is over deals."""
    seeds = deal_seeds(deals, seed)
    chunks = (seeds[first : first + _CHUNK] for first in range(0, deals, _CHUNK))
    shares = np.concatenate([win_shares(challenger, table, chunk) for chunk in chunks])
    return over_deals(shares, challenger.rules.num_players)

"""Who sits with whom.

A seating names the bot in each seat. A line-up is all rotations of one seating.
"""

import functools
import itertools
from typing import TypeAlias

import numpy as np

from cardtable.compiler import Array
from cardtable.core.rng import fold_in

Seating: TypeAlias = tuple[int, ...]
Lineups: TypeAlias = tuple[tuple[Seating, ...], ...]

GAMES_A_DEAL = 48  # passed only as far as it takes for every two bots to meet
_CANDIDATES = 1000
_MOST_GAUNTLET_LINEUPS = 64  # of one bot, unless it has more opponents than that


@functools.lru_cache(maxsize=16)
def choose_lineups(bots: int, seats: int) -> Lineups:
    """Line-ups in which each bot has each seat equally often, and meets every other bot.

    Seats are shared out as evenly as can be. If all such seatings fit in `GAMES_A_DEAL`, all are
    played. Otherwise whole families are added, each time the one that best evens out who meets
    whom and who follows whom.
    """
    candidates = np.unique(_random_seatings(bots, seats), axis=0)
    meetings = sum(_gaps(candidates, bots, places) for places in range(1, seats))
    balances = np.stack([meetings, _gaps(candidates, bots, 1)], axis=1)
    balance = np.zeros_like(balances[0])
    chosen: set[Seating] = set()
    while len(candidates):
        after = balance + balances
        strangers = np.count_nonzero(after[:, 0, 1:] == 0, axis=1)
        best = np.lexsort([np.square(after).sum(axis=(1, 2)), strangers])[0]
        family = _family(tuple(candidates[best].tolist()), bots)
        if balance[0, 1:].all() and len(chosen) + len(family) > GAMES_A_DEAL:
            break
        chosen |= family
        balance = after[best]
        unused = [tuple(seating) not in family for seating in candidates.tolist()]
        candidates, balances = candidates[unused], balances[unused]
    return tuple(sorted({_rotations(seating) for seating in chosen}))


def gauntlet_lineups(bots: int, opponents: int, seats: int) -> Lineups:
    """Each bot takes one seat at tables of the opponents, whose numbers follow those of the bots.

    The tables are an orthogonal array: every two seats see every two opponents equally often. If
    that is too large, every seat still sees every opponent equally often.
    """
    digits = (seats - 1).bit_length()
    if opponents**digits <= _MOST_GAUNTLET_LINEUPS:
        rows = np.array(list(itertools.product(range(opponents), repeat=digits)))
        tables = rows @ (np.arange(1, seats) >> np.arange(digits)[:, None] & 1)
    else:
        tables = np.arange(opponents)[:, None] + np.arange(seats - 1)
    others = (bots + tables % opponents).tolist()
    return tuple(_rotations((bot, *table)) for bot in range(bots) for table in others)


@functools.lru_cache(maxsize=16)
def seating_numbers(bots: int, seats: int) -> dict[Seating, int]:
    seatings = itertools.chain.from_iterable(choose_lineups(bots, seats))
    return {seating: number for number, seating in enumerate(seatings)}


def _rotations(seating: Seating) -> tuple[Seating, ...]:
    return tuple(sorted({seating[by:] + seating[:by] for by in range(len(seating))}))


def _family(seating: Seating, bots: int) -> set[Seating]:
    """All that comes of moving the bots round the table, and their numbers round the list."""
    return {
        tuple((bot + shift) % bots for bot in rotation)
        for rotation, shift in itertools.product(_rotations(seating), range(bots))
    }


def _gaps(seatings: Array, bots: int, places: int) -> Array:
    """For each seating, how often the numbers of bots `places` apart differ by 0, 1, 2...

    In a family, all pairs of bots whose numbers differ by as much are treated alike.
    """
    gaps = (np.roll(seatings, -places, axis=1) - seatings) % bots
    return (gaps[..., None] == np.arange(bots)).sum(axis=1)


def _random_seatings(bots: int, seats: int) -> Array:
    def shuffled(count: int, stream: int) -> Array:
        keys = fold_in(np.arange(_CANDIDATES), stream)
        return np.argsort(fold_in(keys[:, None], np.arange(count)))

    return np.take_along_axis(shuffled(bots, 0), shuffled(seats, 1) % bots, axis=1)

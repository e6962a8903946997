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

GAMES_A_DEAL = 48  # passed only as far as it takes for every two bots to meet
_CANDIDATES = 1000


@functools.lru_cache(maxsize=16)
def choose_lineups(bots: int, seats: int) -> tuple[tuple[Seating, ...], ...]:
    """Line-ups in which each bot has each seat equally often, and meets every other bot.

    Seats are shared out as evenly as can be. If all such seatings fit in `GAMES_A_DEAL`, all are
    played. Otherwise whole families are added, each time the one that best evens out who meets
    whom and who follows whom.
    """
    candidates = np.unique(
        [_random_seating(bots, seats, key) for key in range(_CANDIDATES)], axis=0
    )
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


def _random_seating(bots: int, seats: int, key: int) -> Array:
    order = np.argsort(fold_in(fold_in(key, 0), np.arange(bots)))
    return order[np.argsort(fold_in(fold_in(key, 1), np.arange(seats))) % bots]

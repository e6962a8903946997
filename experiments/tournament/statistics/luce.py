"""Ratings from wins: Luce's choice model, which at a table of two is Bradley and Terry's.

A seat wins with a chance in proportion to 10 ** (rating / 400) of its bot.
"""

import numpy as np
import scipy

from cardtable.compiler import Array

ELO = 400 / np.log(10)


def fit_ratings(seatings: Array, wins: Array) -> Array:
    """The most likely ratings, with a mean of 0: samples by bots.

    `wins` is samples by seatings by seats. Each bot must have some wins and some losses.
    """
    sits = seatings[..., None] == np.arange(seatings.max() + 1)
    # The model knows no order of seats, so seatings of the same bots are one table.
    tables, table_of = np.unique(sits.sum(axis=1), axis=0, return_inverse=True)
    bot_wins = np.tensordot(wins, sits, 2)
    games = [np.bincount(table_of.ravel(), sample) for sample in wins.sum(axis=2)]
    first = _fit(tables, games[0], bot_wins[0], np.zeros(tables.shape[1]))
    return ELO * np.array(
        [_fit(tables, *sample, first) for sample in zip(games, bot_wins, strict=True)]
    )


def _fit(tables: Array, games: Array, wins: Array, start: Array) -> Array:
    """Solves for the log strengths at which each bot is expected to win as often as it did.

    Wins and losses are compared as log odds, which are close to linear in the unknowns even for
    a bot that all but always wins.
    """
    played = games @ (tables > 0)
    log_odds = np.log(wins / (played - wins))

    def errors(strengths: Array) -> tuple[Array, Array]:
        weights = tables * np.exp(strengths - strengths.max())
        chances = weights / weights.sum(axis=1, keepdims=True)
        won, lost = games @ chances, games @ ((tables > 0) - chances)
        slopes = np.diag(won) - (chances.T * games) @ chances
        return (
            np.append(np.log(won / lost) - log_odds, strengths.sum()),
            np.vstack([slopes * (1 / won + 1 / lost)[:, None], np.ones(len(wins))]),
        )

    with np.errstate(all="ignore"):  # a trial step may go too far, and is then rejected
        return scipy.optimize.root(errors, start, jac=True, method="lm", tol=1e-7).x

"""Ratings from several tournaments at once, so that quick bots may play more deals."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from cardtable.compiler import Array
from experiments.tournament.statistics.bootstrap import Bootstrap, SampledWins
from experiments.tournament.statistics.luce import LuceModel
from experiments.tournament.statistics.results import Results, Tally

_LEAST_WINS = 1e-3


def pool(results: Results, tallies: Sequence[tuple[Tally, Sequence[int]]]) -> Results:
    """`results` with its ratings fitted to all of `tallies`, less their luck where that is known.

    The first is its own. Each comes with the number that each of its bots has in that one, and
    must have deals of its own, since they are resampled apart.
    """
    bootstraps = [Bootstrap(len(tally.wins), tally.plan.seed) for tally, _ in tallies]
    tables, wins = [], []
    for bootstrap, (tally, numbers) in zip(bootstraps, tallies, strict=True):
        seatings, sampled = _by_table(bootstrap, tally)
        tables.append(np.array(numbers)[seatings])
        wins.append(sampled)
    ratings, names = LuceModel(np.vstack(tables)).fit(np.hstack(wins)), results.plan.names
    if results.anchor is not None:
        ratings -= ratings[:, [names.index(results.anchor)]]
    # The first has the fewest deals, so its intervals are widened the most.
    of, estimate = dict(zip(names, ratings.T, strict=True)), bootstraps[0].estimate
    standings = (
        dataclasses.replace(bot, rating=estimate(of[bot.bot])) for bot in results.standings
    )
    return dataclasses.replace(
        results,
        standings=tuple(sorted(standings, key=lambda bot: -round(bot.rating.value, 6))),
        pairs={
            (bot, other): dataclasses.replace(pair, rating_lead=estimate(of[bot] - of[other]))
            for (bot, other), pair in results.pairs.items()
        },
    )


def _by_table(bootstrap: Bootstrap, tally: Tally) -> tuple[Array, Array]:
    """Seatings of the same bots as one table, and samples by tables by seats of their wins.

    The adjusted wins of a bot that hardly wins at a table may be below 0, which no rating fits.
    """
    seatings = tally.plan.seatings
    by_block = tally.wins if tally.adjusted_wins is None else tally.adjusted_wins
    sampled = SampledWins(bootstrap, by_block + tally.draws, seatings).at()
    tables, table_of = np.unique(np.sort(seatings), axis=0, return_inverse=True)
    first_seat = (tables[table_of][:, None, :] == seatings[..., None]).argmax(axis=2)
    wins = np.zeros((*tables.shape, len(sampled)))
    np.add.at(wins, (table_of[:, None], first_seat), sampled.transpose(1, 2, 0))
    return tables, np.where(wins < 0, _LEAST_WINS, wins).transpose(2, 0, 1)

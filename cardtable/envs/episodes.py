"""The books that are kept of a learner's games: who sits where, and what has been earned."""

from typing import NamedTuple, Self

import numpy as np

from cardtable.compiler import Array, kernel, record
from cardtable.core.moves import deal_seed
from cardtable.core.rng import Seed, fold_in
from cardtable.core.state import is_over, win_share

_SEAT, _BOTS, _OPPONENTS = (np.uint64(2**63 + key) for key in range(3))  # of a game's seed

# How an episode ended. One that is not over was truncated, and nobody has won it.
RESULT = record(
    row=np.int64,
    is_over=np.bool_,
    win_share=np.float64,
    score=np.int64,
    returns=np.float64,
    steps=np.int64,
)


class Episodes(NamedTuple):
    """A row for each game. A pickle has them by these names."""

    seeds: Array
    seats: Array  # the learner's
    bot_seats: Array  # a bit mask for each bot
    bot_seeds: Array
    rewards: Array  # by seat, since the learner's last choice
    returns: Array  # the learner's, so far
    steps: Array
    ended: Array  # whether it waits to be dealt again
    unsettled: Array  # whether a bot has yet to move
    # A game's seed comes from its row's stream, its row's key, and its number in that stream.
    streams: Array
    keys: Array
    deals: Array
    is_seeded: Array  # if not it has no stream, so that copies and forks deal apart
    is_alone: Array  # whether it had a seed of its own

    @classmethod
    def blank(cls, size: int, players: int, bots: int) -> Self:
        return cls(
            seeds=np.zeros(size, np.uint64),
            seats=np.zeros(size, np.int64),
            bot_seats=np.zeros((size, bots), np.uint8),
            bot_seeds=np.zeros(size, np.uint64),
            rewards=np.zeros((size, players), np.float32),
            returns=np.zeros(size, np.float64),
            steps=np.zeros(size, np.int64),
            ended=np.zeros(size, np.bool_),
            unsettled=np.zeros(size, np.bool_),
            streams=np.zeros(size, np.uint64),
            keys=np.arange(size),
            deals=np.zeros(size, np.int64),
            is_seeded=np.zeros(size, np.bool_),
            is_alone=np.zeros(size, np.bool_),
        )


@kernel()
def begin(episodes: Episodes, rows: Array, is_next: bool, entropy: Seed, pool: Array) -> None:
    """Draws the seed of each of `rows`, or of its next episode, and from that who sits where."""
    players = episodes.rewards.shape[1]
    for row in rows:
        episodes.deals[row] += is_next
        if is_next and episodes.is_alone[row] and episodes.ended[row]:  # as a new `reset` would
            episodes.streams[row], episodes.deals[row] = fold_in(episodes.streams[row], 0), 0
        stream = episodes.streams[row] if episodes.is_seeded[row] else entropy
        seed = deal_seed(stream, episodes.keys[row], episodes.deals[row])
        learner = np.int64(fold_in(seed, _SEAT) % np.uint64(players))
        episodes.seeds[row], episodes.seats[row] = seed, learner
        episodes.bot_seeds[row] = fold_in(seed, _BOTS)
        episodes.returns[row], episodes.steps[row] = 0, 0
        episodes.ended[row], episodes.unsettled[row] = False, True
        for bot in range(episodes.bot_seats.shape[1]):
            episodes.bot_seats[row, bot] = 0
        for seat in range(players):
            drawn = pool[fold_in(fold_in(seed, _OPPONENTS), seat) % np.uint64(len(pool))]
            episodes.bot_seats[row, drawn] |= (seat != learner) << seat
            episodes.rewards[row, seat] = 0


@kernel()
def settle(episodes: Episodes, states: Array, most_steps: int, paid: Array, results: Array) -> int:
    """Pays each learner for a step, and counts the episodes that it ended into `results`."""
    count = 0
    for row in range(len(states)):
        state, seat = states[row], episodes.seats[row]
        paid[row] = episodes.rewards[row, seat]
        for other in range(episodes.rewards.shape[1]):
            episodes.rewards[row, other] = 0
        episodes.returns[row] += paid[row]
        episodes.steps[row] += 1
        if not episodes.ended[row] and (is_over(state) or episodes.steps[row] >= most_steps):
            episodes.ended[row], result, count = True, results[count], count + 1
            result.row, result.is_over = row, is_over(state)
            result.win_share, result.score = win_share(state, seat), state.scores[seat]
            result.returns, result.steps = episodes.returns[row], episodes.steps[row]
    return count

"""From games to what a tournament found: they are tallied, resampled and summarized."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cardtable.compiler import Array
from experiments.tournament.chunk import Chunk, Forfeit, earliest
from experiments.tournament.plan import Plan
from experiments.tournament.statistics.bootstrap import RESAMPLES, Bootstrap, Estimate, SampledWins
from experiments.tournament.statistics.luce import LuceModel

MAX_BLOCKS = 2000
_AT_ONCE = 400_000  # numbers in the samples that are fitted together, to stay near the cache


@dataclass(frozen=True)
class Standing:
    bot: str
    games: int
    seats: int  # more than its games, if it had several seats at a table
    rating: Estimate
    win_rate: Estimate  # of a seat; a win shared by w seats counts 1/w
    win_rate_by_seat: tuple[Estimate, ...]
    mean_score: Estimate | None  # None if all its games were forfeited
    shared_wins: int
    turn_limits: int
    forfeits: int
    decisions: int
    seconds_per_decision: float | None
    no_winner: int  # its games that nobody won
    adjusted_win_rate: Estimate | None  # less its luck, if the run asks for that
    unusable_replies: int = 0  # of a language model, which named no choice


@dataclass(frozen=True)
class Pair:
    """One bot against another."""

    games: int  # in which both played
    win_share: Estimate | None  # of the wins and draws of the two, seat for seat, if they had any
    rating_lead: Estimate
    no_winner: int  # of their games

    @property
    def told_apart(self) -> bool:
        return self.rating_lead.low > 0 or self.rating_lead.high < 0


@dataclass(frozen=True)
class Results:
    plan: Plan
    folder: Path
    anchor: str | None
    standings: tuple[Standing, ...]  # the highest rating first
    pairs: dict[tuple[str, str], Pair]  # by the names of a bot and its opponent
    win_rate_by_seat: tuple[Estimate, ...]
    shared_games: int
    turn_limits: int
    first_forfeits: tuple[Forfeit, ...]  # of each bot, for each cause
    no_winner: int  # games that nobody won

    @property
    def par(self) -> float:
        """The win rate of a seat among equals."""
        return (1 - self.no_winner / self.plan.games) / self.plan.rules.num_players


class Tally:
    """Sums over games, in memory that does not grow with their number.

    Deal d is added to block d % MAX_BLOCKS. So blocks are independent, as deals are.
    """

    def __init__(self, plan: Plan, chunks: Iterable[Chunk] = ()) -> None:
        self.plan = plan
        blocks = min(plan.deals, MAX_BLOCKS)
        self.deals = np.zeros(blocks)
        self.wins = np.zeros((blocks, *plan.seatings.shape))
        self.adjusted_wins = np.zeros_like(self.wins) if plan.adjust_luck else None
        # Blocks by bots:
        self.scores = np.zeros((blocks, len(plan.entrants)))
        self.finished = np.zeros_like(self.scores)  # its seats in games that were not forfeited
        # Seatings by seats:
        self.shared_wins = np.zeros(plan.seatings.shape, np.int64)
        self.forfeits = np.zeros(plan.seatings.shape, np.int64)
        # By seating:
        self.turn_limits = np.zeros(len(plan.seatings), np.int64)
        self.shared_games = np.zeros(len(plan.seatings), np.int64)
        self.no_winner = np.zeros(len(plan.seatings), np.int64)
        # By bot:
        self.decisions = np.zeros(len(plan.entrants), np.int64)
        self.unusable = np.zeros_like(self.decisions)
        self.seconds = np.zeros(len(plan.entrants))
        self.first_forfeits: list[Forfeit] = []
        for chunk in chunks:
            self.add(chunk)

    @property
    def draws(self) -> Array:
        """What to add to `wins` for the games that nobody won: an equal share for every seat."""
        undecided = self.deals[:, None, None] - self.wins.sum(axis=2, keepdims=True)
        return np.maximum(undecided, 0) / self.plan.rules.num_players

    def add(self, chunk: Chunk) -> None:
        seatings, seats = self.plan.seatings.shape
        by_deal = len(chunk.deals), seatings, -1
        blocks = np.array(chunk.deals) % MAX_BLOCKS
        finished = chunk.cause == 0
        np.add.at(self.wins, blocks, chunk.shares.reshape(by_deal))
        if self.adjusted_wins is not None:
            np.add.at(self.adjusted_wins, blocks, (chunk.shares - chunk.luck).reshape(by_deal))
        np.add.at(self.deals, blocks, 1)
        by_bot = blocks[:, None, None], self.plan.seatings
        np.add.at(self.scores, by_bot, chunk.scores.reshape(by_deal))
        np.add.at(self.finished, by_bot, finished.reshape(by_deal))

        shared = finished & (chunk.winners.sum(axis=1) > 1)
        at_limit = np.array(self.plan.rules.game.endings)[chunk.ended_by] == "turn_limit"
        self.shared_wins += (chunk.winners & shared[:, None]).reshape(by_deal).sum(axis=0)
        self.forfeits += (chunk.forfeiter[:, None] == np.arange(seats)).reshape(by_deal).sum(axis=0)
        self.turn_limits += at_limit.reshape(-1, seatings).sum(axis=0)
        self.shared_games += shared.reshape(-1, seatings).sum(axis=0)
        self.no_winner += (~chunk.winners.any(axis=1)).reshape(-1, seatings).sum(axis=0)

        self.decisions += chunk.decisions
        self.unusable += chunk.unusable
        self.seconds += chunk.seconds
        self.first_forfeits = earliest(self.first_forfeits + chunk.first_forfeits)


class Samples:
    """A tally, resampled. An array of samples has the data as it is in its first row."""

    def __init__(self, tally: Tally, resamples: int = RESAMPLES) -> None:
        self._tally, self._seatings = tally, tally.plan.seatings
        self.bootstrap = Bootstrap(len(tally.wins), tally.plan.seed, resamples)
        points = tally.wins + tally.draws
        self._points = SampledWins(self.bootstrap, points, self._seatings)
        self._observed = points.sum(axis=0)

    def ratings(
        self, advance: Callable[[float], None] = lambda share: None, same: Array | None = None
    ) -> Array:
        """Samples by bots, with a mean of 0. `advance` is told each further share that is done.

        `same` numbers the bots anew, so that copies of one get one rating.
        """
        model = LuceModel(self._seatings if same is None else same[self._seatings])
        size, count = max(1, _AT_ONCE // self._seatings.size), self.bootstrap.count
        fitted = [model.fit(self._points.at(slice(1)))]
        for start in range(1, count, size):
            fitted.append(model.fit(self._points.at(slice(start, start + size)), fitted[0][0]))
            advance(len(fitted[-1]) / count)
        return np.concatenate(fitted)

    def standing(self, bot: int, ratings: Array) -> Standing:
        tally, plan = self._tally, self._tally.plan
        places, decisions = self._seatings == bot, int(tally.decisions[bot])
        win_rates, plays = self.win_rates(places), places.any(axis=1)
        return Standing(
            bot=plan.names[bot],
            games=plan.deals * int(plays.sum()),
            seats=plan.deals * int(places.sum()),
            rating=self.bootstrap.estimate(ratings),
            win_rate=win_rates[0],
            win_rate_by_seat=win_rates[1:],
            mean_score=self._mean_score(bot),
            shared_wins=int(tally.shared_wins[places].sum()),
            turn_limits=int(tally.turn_limits[plays].sum()),
            forfeits=int(tally.forfeits[places].sum()),
            decisions=decisions,
            unusable_replies=int(tally.unusable[bot]),
            seconds_per_decision=float(tally.seconds[bot]) / decisions if decisions else None,
            no_winner=int(tally.no_winner[plays].sum()),
            adjusted_win_rate=self._adjusted_win_rate(places),
        )

    def pairs(self, bot: int, ratings: Array) -> list[Pair]:
        """A bot against each bot, by its number."""
        rows = np.flatnonzero((self._seatings == bot).any(axis=1))
        meets = self._seats(rows).any(axis=1)
        games = self._tally.plan.deals * meets.sum(axis=0)
        no_winner, shares = self._tally.no_winner[rows] @ meets, self._win_shares(bot, rows)
        return [
            Pair(int(games[other]), shares.get(other), lead, int(no_winner[other]))
            for other, lead in enumerate(self.bootstrap.estimates(ratings[:, [bot]] - ratings))
        ]

    def win_rates(self, places: Array) -> tuple[Estimate, ...]:
        """Of some places, marked in seatings by seats: of all together, and then seat by seat."""
        return tuple(self.bootstrap.rates(*self.rates(self._tally.wins, places)))

    def rates(self, by_block: Array, places: Array) -> tuple[Array, Array]:
        """As `win_rates`, of any sums by block: as they were observed, and in each sample."""
        rows = np.flatnonzero(places.any(axis=1))
        places, seated, prior = places[rows], self._seats(rows), self._points.prior

        def with_total(by_seat: Array) -> Array:
            return np.concatenate([by_seat.sum(axis=-1, keepdims=True), by_seat], axis=-1)

        count = with_total(places.sum(axis=0))
        wins = with_total(np.einsum("brs,rs->bs", by_block[:, rows], places))
        lucky_wins = with_total((seated * places[..., None]).sum(axis=0).T)
        lucky_games = with_total(seated.sum(axis=1).T @ places)
        games = self.bootstrap.sums(self._tally.deals)[:, None] * count + prior @ lucky_games
        samples = (self.bootstrap.sums(wins) + prior @ lucky_wins) / games
        observed = wins.sum(axis=0) / (count * self._tally.plan.deals)
        return observed, samples

    def _adjusted_win_rate(self, places: Array) -> Estimate | None:
        """It may lie below 0 or above 1: cutting it off would bias it."""
        if self._tally.adjusted_wins is None:
            return None
        observed, samples = self.rates(self._tally.adjusted_wins, places)
        value, (_, low, high) = float(observed[0]), self.bootstrap.estimate(samples[:, 0])
        return Estimate(value, min(low, value), max(high, value))

    def _win_shares(self, bot: int, rows: Array) -> dict[int, Estimate]:
        """By opponent, in the seatings of `bot`; but for those with whom it shared no points."""
        seated = self._seats(rows)
        # Each one's wins are multiplied by the other's seats, so that having more is no advantage.
        own = seated[..., [bot]] * seated.sum(axis=1, keepdims=True)
        both = own + seated * seated[..., [bot]].sum(axis=1, keepdims=True)
        rivals = np.flatnonzero(np.tensordot(self._observed[rows], both, 2))
        own, both = own[..., rivals], both[..., rivals]
        observed = np.divide(*(np.tensordot(self._observed[rows], part, 2) for part in (own, both)))
        samples = self._points.sums(rows, own) / self._points.sums(rows, both)
        shares = self.bootstrap.rates(observed, samples)
        return dict(zip(rivals.tolist(), shares, strict=True))

    def _mean_score(self, bot: int) -> Estimate | None:
        scores, finished = self._tally.scores[:, bot], self._tally.finished[:, bot]
        if not finished.any():
            return None
        mean = self.bootstrap.estimate(self.bootstrap.sums(scores) / self.bootstrap.sums(finished))
        return mean if np.count_nonzero(finished) > 1 else Estimate(mean.value)

    def _seats(self, rows: Array) -> Array:
        """Some seatings by seats by bots: 1 for the bot that sits there."""
        return np.eye(len(self._tally.plan.entrants))[self._seatings[rows]]


def summarize(
    tally: Tally,
    folder: Path,
    anchor: str | None,
    advance: Callable[[float], None] = lambda share: None,
) -> Results:
    plan, samples = tally.plan, Samples(tally)
    ratings = samples.ratings(advance)
    zero = _surer_zero(ratings) if anchor is None else plan.names.index(anchor)
    if zero is not None:
        ratings -= ratings[:, [zero]]
    order = np.argsort(-ratings[0].round(6), kind="stable").tolist()
    pairs = {bot: samples.pairs(bot, ratings) for bot in order}
    return Results(
        plan,
        folder,
        anchor=None if zero is None else plan.names[zero],
        standings=tuple(samples.standing(bot, ratings[:, bot]) for bot in order),
        pairs={
            (plan.names[bot], plan.names[other]): pairs[bot][other]
            for bot in order
            for other in order
            if other != bot
        },
        win_rate_by_seat=samples.win_rates(np.ones(plan.seatings.shape, bool))[1:],
        shared_games=int(tally.shared_games.sum()),
        turn_limits=int(tally.turn_limits.sum()),
        first_forfeits=tuple(tally.first_forfeits),
        no_winner=int(tally.no_winner.sum()),
    )


def _surer_zero(ratings: Array) -> int | None:
    """A bot to rate from, if the mean would make most intervals twice as wide.

    A bot that hardly ever wins has a vague rating, which blurs the mean.
    """
    doubts = [np.median((ratings - zero[:, None]).std(axis=0)) for zero in ratings.T]
    return int(np.argmin(doubts)) if 2 * min(doubts) < np.median(ratings.std(axis=0)) else None

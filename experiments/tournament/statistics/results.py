"""What a tournament found."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cardtable.compiler import Array
from experiments.tournament.chunk import Forfeit
from experiments.tournament.plan import Plan
from experiments.tournament.statistics.bootstrap import RESAMPLES, Bootstrap, Estimate, SampledWins
from experiments.tournament.statistics.luce import LuceModel
from experiments.tournament.statistics.tally import Tally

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
    no_winner: int = 0  # its games that nobody won
    adjusted_win_rate: Estimate | None = None  # less its luck, if the run asks for that


@dataclass(frozen=True)
class Pair:
    """One bot against another."""

    games: int  # in which both played
    win_share: Estimate | None  # of the wins of the two, seat for seat; None if neither won
    rating_lead: Estimate
    no_winner: int = 0  # of their games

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
    no_winner: int = 0  # games that nobody won

    @property
    def par(self) -> float:
        """The win rate of a seat among equals."""
        return (1 - self.no_winner / self.plan.games) / self.plan.rules.num_players


def rate(
    tally: Tally,
    folder: Path,
    anchor: str | None,
    advance: Callable[[float], None] = lambda share: None,
) -> Results:
    """`advance` is told each further share of the work that is done."""
    plan, samples = tally.plan, _Samples(tally)
    fitted = []
    for part in samples.ratings():
        fitted.append(part)
        advance(len(part) / (1 + RESAMPLES))
    ratings = np.concatenate(fitted)
    if anchor is not None:
        ratings -= ratings[:, [plan.names.index(anchor)]]
    order = np.argsort(-ratings[0].round(6), kind="stable").tolist()
    pairs = {bot: _pairs(tally, samples, bot, ratings) for bot in order}
    return Results(
        plan,
        folder,
        anchor,
        standings=tuple(_standing(tally, samples, bot, ratings[:, bot]) for bot in order),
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


class _Samples:
    """A tally, resampled."""

    def __init__(self, tally: Tally) -> None:
        self._tally, self._seatings = tally, tally.plan.seatings
        self.bootstrap = Bootstrap(len(tally.wins), tally.plan.seed)
        decided = 1 - tally.no_winner.sum() / tally.plan.games
        self._wins = SampledWins(self.bootstrap, tally.wins, self._seatings, decided)
        self._observed = tally.wins.sum(axis=0)

    def ratings(self) -> Iterator[Array]:
        """Samples by bots, some samples at a time."""
        model = LuceModel(self._seatings)
        yield (first := model.fit(self._wins.at(slice(1))))
        size = max(1, _AT_ONCE // self._seatings.size)
        for start in range(1, 1 + RESAMPLES, size):
            yield model.fit(self._wins.at(slice(start, start + size)), near=first[0])

    def win_rates(self, places: Array) -> tuple[Estimate, ...]:
        """Of some places, marked in seatings by seats: of all together, and then seat by seat."""
        return tuple(self.bootstrap.rates(*self._rates(self._tally.wins, places)))

    def adjusted_win_rate(self, places: Array) -> Estimate | None:
        """It may lie below 0 or above 1: cutting it off would bias it."""
        if self._tally.adjusted_wins is None:
            return None
        observed, samples = self._rates(self._tally.adjusted_wins, places)
        value, (_, low, high) = float(observed[0]), self.bootstrap.estimate(samples[:, 0])
        return Estimate(value, min(low, value), max(high, value))

    def _rates(self, by_block: Array, places: Array) -> tuple[Array, Array]:
        """As they were observed, and in each sample."""
        rows = np.flatnonzero(places.any(axis=1))
        places, seated, prior = places[rows], self._seats(rows), self._wins.prior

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

    def win_shares(self, bot: int) -> dict[int, Estimate]:
        """By opponent, but for those in whose games with `bot` neither won."""
        rows = np.flatnonzero((self._seatings == bot).any(axis=1))
        seated = self._seats(rows)
        # Each one's wins are multiplied by the other's seats, so that having more is no advantage.
        own = seated[..., [bot]] * seated.sum(axis=1, keepdims=True)
        both = own + seated * seated[..., [bot]].sum(axis=1, keepdims=True)
        rivals = np.flatnonzero(np.tensordot(self._observed[rows], both, 2))
        own, both = own[..., rivals], both[..., rivals]
        observed = np.divide(*(np.tensordot(self._observed[rows], part, 2) for part in (own, both)))
        samples = self._wins.sums(rows, own) / self._wins.sums(rows, both)
        shares = self.bootstrap.rates(observed, samples)
        return dict(zip(rivals.tolist(), shares, strict=True))

    def mean_score(self, bot: int) -> Estimate | None:
        scores, finished = self._tally.scores[:, bot], self._tally.finished[:, bot]
        if not finished.any():
            return None
        return self.bootstrap.estimate(self.bootstrap.sums(scores) / self.bootstrap.sums(finished))

    def _seats(self, rows: Array) -> Array:
        """Some seatings by seats by bots: 1 for the bot that sits there."""
        return np.eye(len(self._tally.plan.entrants))[self._seatings[rows]]


def _standing(tally: Tally, samples: _Samples, bot: int, ratings: Array) -> Standing:
    plan, decisions = tally.plan, int(tally.decisions[bot])
    places = plan.seatings == bot
    win_rates, plays = samples.win_rates(places), places.any(axis=1)
    return Standing(
        bot=plan.names[bot],
        games=plan.deals * int(plays.sum()),
        seats=plan.deals * int(places.sum()),
        rating=samples.bootstrap.estimate(ratings),
        win_rate=win_rates[0],
        win_rate_by_seat=win_rates[1:],
        mean_score=samples.mean_score(bot),
        shared_wins=int(tally.shared_wins[places].sum()),
        turn_limits=int(tally.turn_limits[plays].sum()),
        forfeits=int(tally.forfeits[places].sum()),
        decisions=decisions,
        seconds_per_decision=float(tally.seconds[bot]) / decisions if decisions else None,
        no_winner=int(tally.no_winner[plays].sum()),
        adjusted_win_rate=samples.adjusted_win_rate(places),
    )


def _pairs(tally: Tally, samples: _Samples, bot: int, ratings: Array) -> list[Pair]:
    """A bot against each bot, by its number."""
    plan = tally.plan
    plays = (plan.seatings == bot).any(axis=1)
    meets = (plan.seatings[plays, :, None] == np.arange(len(plan.entrants))).any(axis=1)
    games, no_winner = plan.deals * meets.sum(axis=0), tally.no_winner[plays] @ meets
    shares, leads = (
        samples.win_shares(bot),
        samples.bootstrap.estimates(ratings[:, [bot]] - ratings),
    )
    return [
        Pair(int(games[other]), shares.get(other), lead, int(no_winner[other]))
        for other, lead in enumerate(leads)
    ]

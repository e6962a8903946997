"""What a tournament found."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cardtable.compiler import Array
from experiments.tournament.playing.faults import Forfeit
from experiments.tournament.scheduling.plan import Plan
from experiments.tournament.statistics.bootstrap import Bootstrap, Estimate
from experiments.tournament.statistics.luce import fit_ratings
from experiments.tournament.statistics.tally import Tally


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


@dataclass(frozen=True)
class Pair:
    """One bot against another."""

    games: int  # in which both played
    win_share: Estimate | None  # of the wins of the two, seat for seat; None if neither won
    rating_lead: Estimate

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


def rate(tally: Tally, folder: Path, anchor: str | None) -> Results:
    plan, samples = tally.plan, _Samples(tally)
    ratings = fit_ratings(plan.seatings, samples.wins)
    if anchor is not None:
        ratings -= ratings[:, [plan.names.index(anchor)]]
    order = np.argsort(-ratings[0].round(6), kind="stable").tolist()
    seats = np.arange(plan.rules.num_players)
    return Results(
        plan,
        folder,
        anchor,
        standings=tuple(_standing(tally, samples, bot, ratings[:, bot]) for bot in order),
        pairs={
            (plan.names[bot], plan.names[other]): _pair(plan, samples, bot, other, ratings)
            for bot, other in itertools.permutations(order, 2)
        },
        win_rate_by_seat=tuple(samples.win_rate(seats == seat) for seat in seats),
        shared_games=int(tally.shared_games.sum()),
        turn_limits=int(tally.turn_limits.sum()),
        first_forfeits=tuple(tally.first_forfeits),
    )


class _Samples:
    """A tally, resampled. Its methods take weights for places: seatings by seats."""

    def __init__(self, tally: Tally) -> None:
        self.bootstrap = bootstrap = Bootstrap(len(tally.wins), tally.plan.seed)
        self.wins = bootstrap.wins(tally.wins, tally.plan.seatings)
        self._observed = tally.wins.sum(axis=0)
        self._games = np.broadcast_to(self.wins.sum(axis=2, keepdims=True), self.wins.shape)
        self._tally = tally

    def win_rate(self, places: Array) -> Estimate:
        places = np.broadcast_to(places, self._observed.shape)
        observed = self._observed[places].mean() / self._tally.plan.deals
        samples = self.wins[:, places].sum(axis=1) / self._games[:, places].sum(axis=1)
        return self.bootstrap.rate(observed, samples)

    def win_share(self, own: Array, rival: Array) -> Estimate | None:
        both = own + rival
        places = both > 0
        if not (observed := self._observed[places]).any():
            return None
        wins, own, both = self.wins[:, places], own[places], both[places]
        return self.bootstrap.rate(observed @ own / (observed @ both), wins @ own / (wins @ both))

    def mean_score(self, places: Array) -> Estimate | None:
        scores = self._tally.scores[:, places].sum(axis=1)
        finished = self._tally.finished[:, places].sum(axis=1)
        if not finished.any():
            return None
        return self.bootstrap.estimate(self.bootstrap.sums(scores) / self.bootstrap.sums(finished))


def _standing(tally: Tally, samples: _Samples, bot: int, ratings: Array) -> Standing:
    plan, decisions = tally.plan, int(tally.decisions[bot])
    places, seats = plan.seatings == bot, np.arange(plan.rules.num_players)
    return Standing(
        bot=plan.names[bot],
        games=plan.deals * int(places.any(axis=1).sum()),
        seats=plan.deals * int(places.sum()),
        rating=samples.bootstrap.estimate(ratings),
        win_rate=samples.win_rate(places),
        win_rate_by_seat=tuple(samples.win_rate(places & (seats == seat)) for seat in seats),
        mean_score=samples.mean_score(places),
        shared_wins=int(tally.shared_wins[places].sum()),
        turn_limits=int(tally.turn_limits[places.any(axis=1)].sum()),
        forfeits=int(tally.forfeits[places].sum()),
        decisions=decisions,
        seconds_per_decision=float(tally.seconds[bot]) / decisions if decisions else None,
    )


def _pair(plan: Plan, samples: _Samples, bot: int, other: int, ratings: Array) -> Pair:
    own, rival = plan.seatings == bot, plan.seatings == other
    # Each one's wins are multiplied by the other's seats, so that having more is no advantage.
    own_seats, rival_seats = own.sum(axis=1, keepdims=True), rival.sum(axis=1, keepdims=True)
    return Pair(
        games=plan.deals * int(np.count_nonzero(own_seats * rival_seats)),
        win_share=samples.win_share(own * rival_seats, rival * own_seats),
        rating_lead=samples.bootstrap.estimate(ratings[:, bot] - ratings[:, other]),
    )

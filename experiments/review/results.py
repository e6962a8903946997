"""What a review finds, and the sums of its losses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from cardtable.core.game import Rules
from experiments.tournament.statistics.bootstrap import NORMAL_MARGIN, Bootstrap, Estimate


class Decision(NamedTuple):
    """A question with more than one legal answer."""

    game: int
    move: int  # how many actions came before it
    seat: int
    question: str
    chosen: str
    better: str  # the same, if no other looked better
    loss: float  # in win probability. It is never rounded up to 0, which would bias every sum
    error: float  # the standard error of `loss`
    replies: tuple[str, ...]  # of a language model


Deal: TypeAlias = Sequence[Sequence[Decision]]  # for each seat that the bot had in a game of it


class Mistake(NamedTuple):
    """One of the worst decisions, in words."""

    decision: Decision
    loss: Estimate  # measured afresh, since the greatest of many losses owe something to noise
    table: str  # as the seat saw it
    chosen: str
    better: str


class Cost(NamedTuple):
    """Of some decisions, for each game and seat that the bot played."""

    decisions: float
    loss: Estimate


@dataclass(frozen=True, repr=False)
class Review:
    bot: str
    rules: Rules
    games: int
    deals: int
    rollout_bot: str
    worlds: int
    seed: int
    decisions: tuple[Decision, ...]
    total: Cost
    questions: dict[str, Cost]  # the dearest first
    worst: tuple[Mistake, ...]
    folder: Path | None  # where it is written

    def __repr__(self) -> str:
        return f"<Review of {self.bot}: {len(self.decisions)} decisions in {self.games} games>"


def within_error(value: float, error: float) -> Estimate:
    margin = float(NORMAL_MARGIN * error)
    return Estimate(value, value - margin, value + margin)


def costs(deals: Sequence[Deal], seed: int) -> tuple[Cost, dict[str, Cost]]:
    """Of all the decisions, and of each kind of question."""
    questions = sorted({one.question for deal in deals for seat in deal for one in seat})
    each = {question: _cost(deals, [question], seed) for question in questions}
    dearest_first = sorted(each.items(), key=lambda item: -item[1].loss.value)
    return _cost(deals, questions, seed), dict(dearest_first)


def _cost(deals: Sequence[Deal], questions: Sequence[str], seed: int) -> Cost:
    """One deal says nothing of others, so its interval covers only the noise of the rollouts."""
    counted = [
        [one for seat in deal for one in seat if one.question in questions] for deal in deals
    ]
    losses = np.array([sum(one.loss for one in deal) for deal in counted], float)
    seats = np.array([len(deal) for deal in deals])
    if len(deals) == 1:
        error = math.hypot(*(one.error for one in counted[0]))
        loss = within_error(float(losses[0] / seats[0]), error / seats[0])
    else:
        bootstrap = Bootstrap(len(deals), seed)
        loss = bootstrap.estimate(bootstrap.sums(losses) / bootstrap.sums(seats))
    return Cost(sum(map(len, counted)) / int(seats.sum()), loss)

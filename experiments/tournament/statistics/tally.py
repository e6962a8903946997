"""Sums over games, in memory that does not grow with their number."""

import numpy as np

from experiments.tournament.chunk import Chunk, Forfeit, earliest
from experiments.tournament.plan import Plan

MAX_BLOCKS = 2000


class Tally:
    """Deal d is added to block d % MAX_BLOCKS. So blocks are independent, as deals are."""

    def __init__(self, plan: Plan) -> None:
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
        self.seconds = np.zeros(len(plan.entrants))
        self.first_forfeits: list[Forfeit] = []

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
        self.seconds += chunk.seconds
        self.first_forfeits = earliest(self.first_forfeits + chunk.first_forfeits)

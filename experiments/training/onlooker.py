"""A bot that looks over the learner's shoulder."""

import numpy as np

from agents.bot import Bot, every_seat
from cardtable.compiler import Array
from cardtable.core.observer import Observer
from cardtable.core.state_array import StateArray


class Onlooker(Observer):
    """The observer of a `SingleAgentBatch`, which can show the learner's questions to a teacher.

    A teacher that plays from memory must also see those that have one answer.
    """

    bot: Bot | None = None

    def prepare(self, states: StateArray) -> None:
        if self.bot:
            self.bot.prepare(states)

    def play_seats(self, states: StateArray, seats: Array, seeds: Array, rewards: Array) -> int:
        self._seeds, moves = seeds, 0
        if self.bot is None or states.notes is None:
            return super().play_seats(states, seats, seeds, rewards)
        while True:
            masks = self.action_masks(states)
            if not (forced := states.asks(seats) & (masks.sum(axis=1) == 1)).any():
                return moves
            self.bot.decide(states, seats * forced, seeds)
            states.play(np.where(forced, masks.argmax(axis=1), -1), rewards)
            moves += int(forced.sum())

    def advice(self, states: StateArray) -> Array:
        """What the teacher would do in each game, all of which wait for the learner."""
        assert self.bot
        return self.bot.decide(states, every_seat(len(states)), self._seeds)

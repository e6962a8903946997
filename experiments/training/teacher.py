"""A bot that looks over the learner's shoulder."""

import numpy as np

from agents.bot import Bot, every_seat
from cardtable.compiler import Array
from cardtable.core.observer import Observer
from cardtable.core.state_array import StateArray


class Teacher(Observer):
    """The observer of a `SingleAgentBatch`, so that a bot which plays from memory sees all."""

    def __init__(self, bot: Bot, actions: str) -> None:
        super().__init__(bot.rules, actions=actions)
        self._bot = bot

    def prepare(self, states: StateArray) -> None:
        self._bot.prepare(states)

    def play_seats(self, states: StateArray, seats: Array, seeds: Array, rewards: Array) -> int:
        self._seeds, moves = seeds, 0
        if states.notes is None:
            return super().play_seats(states, seats, seeds, rewards)
        while True:
            masks = self.action_masks(states)
            if not (forced := states.asks(seats) & (masks.sum(axis=1) == 1)).any():
                return moves
            self._bot.decide(states, seats * forced, seeds)
            states.play(np.where(forced, masks.argmax(axis=1), -1), rewards)
            moves += int(forced.sum())

    def advice(self, states: StateArray) -> Array:
        """What it would do in each game, all of which wait for the learner."""
        return self._bot.decide(states, every_seat(len(states)), self._seeds)

"""Many games with one learner each. Bots have the other seats.

The Gymnasium environments and the Stable-Baselines3 `VecEnv` are thin layers on this.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from cardtable.compiler import Array
from cardtable.core.actions import ILLEGAL_ACTION, check_actions
from cardtable.core.game import Rules
from cardtable.core.kernels import deal_seed
from cardtable.core.rng import check_seed, fold_in
from cardtable.core.state_array import StateArray
from cardtable.core.threads import Threads
from cardtable.envs.batch import check_size

_MOST_REDEALS = 1000
_SEAT, _BOTS, _OPPONENTS = 2**63, 2**63 + 1, 2**63 + 2  # keys of what a game's seed decides


class Player(Protocol):
    def play_seats(self, states: StateArray, seats: Array, seeds: Array, rewards: Array) -> int:
        """Plays each game on while it asks one of `seats`, a bit mask, and adds up rewards."""


class Finished(NamedTuple):
    """The games that a step ended, as they stood before they were dealt again."""

    rows: Array
    states: StateArray
    seats: Array


class SingleAgentBatch:
    """Games that always wait for a real choice of their learner, who has a random seat.

    Each other seat of each game is drawn from `opponents`. `forced_moves` plays the learner's
    questions that have one answer. A game that ends before its first choice is dealt again, and
    counted in `unplayed`; so rate a bot by a tournament, which drops no game.
    """

    def __init__(
        self,
        rules: Rules,
        size: int,
        opponents: Sequence[Player],
        forced_moves: Player,
        illegal_action: str = "raise",
    ) -> None:
        self.rules, self.size = rules, check_size(rules, size, "num_envs")
        self.illegal_action = ILLEGAL_ACTION("illegal_action", illegal_action)
        if not opponents:
            raise ValueError("opponents must name at least one bot")
        # A bot that is listed twice is drawn twice as often, but is called once.
        self._bots = list(dict.fromkeys(opponents))
        self._pool = np.array([self._bots.index(bot) for bot in opponents])
        self._forced_moves = forced_moves
        self._one_thread = Threads(1, self.size)
        self._masks: Array | None = None  # until a game moves
        self._seed: int | None = None
        self._states: StateArray | None = None
        self.seats = np.zeros(self.size, np.int64)
        self.seeds = np.zeros(self.size, np.uint64)
        self.unplayed = 0
        self._rows = np.arange(self.size)
        self._deals = np.zeros(self.size, np.int64)
        self._bot_seeds = np.zeros(self.size, np.uint64)
        self._bot_seats = np.zeros((len(self._bots), self.size), np.uint8)
        self._rewards = np.zeros((self.size, rules.num_players), np.float32)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_reflex" in state:  # its name in the first release's pickles
            self._forced_moves = vars(self).pop("_reflex")

    @property
    def states(self) -> StateArray:
        if self._states is None:
            raise RuntimeError("no game has been dealt: call reset() first")
        return self._states

    def reset(self, seed: int | None = None, deck: Any = None) -> None:
        """Deals every game afresh. With no seed, it goes on from the last."""
        if seed is None and self._seed is not None:
            seed = int(fold_in(self._seed, 0))
        seed = check_seed(seed)
        seeds = deal_seed(seed, self._rows, 0)
        self._states, self._seed = StateArray.dealt(self.rules, seeds, deck), seed
        self.seeds[:], self._deals[:] = seeds, 0
        self._seat_players(self._rows)
        self._play_on(self._rows)
        self._replace(np.flatnonzero(self.states.over), unplayed=True)

    def step(self, actions: Any, deal_again: bool = True) -> tuple[Array, Finished]:
        """Plays one action a game, and returns each learner's reward since its last choice."""
        masks = self._legal()
        checked = check_actions(self.rules, actions, masks, self.illegal_action, self._one_thread)
        if not masks[0].any():
            raise RuntimeError("the game is over: call reset() to deal another")
        self.states.play(checked, self._rewards)
        self._play_on(self._rows)
        rewards = self._rewards[self._rows, self.seats]
        self._rewards[:] = 0
        rows = np.flatnonzero(self.states.over)
        finished = Finished(rows, self.states.select(rows), self.seats[rows])
        if deal_again:
            self._replace(rows, unplayed=False)
        return rewards, finished

    def observations(self, reveal: bool = False) -> Array:
        return self.states.observations(self.seats, reveal)

    def action_masks(self) -> Array:
        return self._legal().astype(np.bool_)

    def _legal(self) -> Array:
        if self._masks is None:
            self._masks = self.states.action_masks()
        return self._masks

    def _replace(self, rows: Array, unplayed: bool) -> None:
        for _ in range(_MOST_REDEALS):
            if not len(rows):
                return
            self.unplayed += len(rows) * unplayed
            self._deals[rows] += 1
            self.seeds[rows] = deal_seed(self._seed, rows, self._deals[rows])
            self.states.deal(rows, self.seeds)
            self._seat_players(rows)
            self._play_on(rows)
            rows, unplayed = rows[self.states.games["ended_by"][rows] != 0], True
        raise ValueError(f"games of {self.rules} end before the learner has a choice")

    def _seat_players(self, rows: Array) -> None:
        players, seeds = np.arange(self.rules.num_players), self.seeds[rows]
        self.seats[rows] = fold_in(seeds, _SEAT) % len(players)
        self._bot_seeds[rows] = fold_in(seeds, _BOTS)
        self._rewards[rows] = 0
        drawn = self._pool[fold_in(fold_in(seeds, _OPPONENTS)[:, None], players) % len(self._pool)]
        drawn[np.arange(len(rows)), self.seats[rows]] = -1
        self._bot_seats[:, rows] = (drawn == np.arange(len(self._bots))[:, None, None]) @ 2**players

    def _play_on(self, rows: Array) -> None:
        """Lets the bots move until each of these games is over, or waits for its learner."""
        states, seeds, self._masks = self.states, self._bot_seeds, None
        asked, ended_by = states.games["asked"], states.games["ended_by"]
        own_seats = (1 << self.seats).astype(np.uint8)
        while len(rows):
            moving = np.zeros(self.size, np.uint8)
            moving[rows] = 1
            for bot, seats in zip(self._bots, self._bot_seats * moving, strict=True):
                bot.play_seats(states, seats, seeds, self._rewards)
            self._forced_moves.play_seats(states, own_seats * moving, seeds, self._rewards)
            rows = rows[(asked[rows] != self.seats[rows]) & (ended_by[rows] == 0)]


def results(finished: Finished) -> dict[str, Array]:
    """What `info` tells of each finished game."""
    states, own = finished.states, (np.arange(len(finished.rows)), finished.seats)
    winners = states.winners
    return {"win_share": winners[own] / winners.sum(axis=1), "score": states.scores[own]}

"""Many games with one learner each. Bots have the other seats.

The Gymnasium environments and the Stable-Baselines3 `VecEnv` are thin layers on this.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from cardtable.compiler import Array
from cardtable.core.actions import ILLEGAL_ACTION, check_actions, whole_numbers
from cardtable.core.game import Rules
from cardtable.core.moves import deal_seed
from cardtable.core.observer import Observer
from cardtable.core.options import IntRange
from cardtable.core.rng import check_seed, fold_in
from cardtable.core.state import PASS
from cardtable.core.state_array import IN_USE, StateArray, check_deck
from cardtable.core.threads import Threads
from cardtable.envs.batch import check_size

_MOST_REDEALS = 1000
_SEAT, _BOTS, _OPPONENTS = 2**63, 2**63 + 1, 2**63 + 2  # keys of what a game's seed decides


class Player(Protocol):
    """It may also have `prepare(states)`, to be shown the games before their first move."""

    def play_seats(self, states: StateArray, seats: Array, seeds: Array, rewards: Array) -> int:
        """Plays each game on while it asks one of `seats`, a bit mask, and adds up rewards."""


class Finished(NamedTuple):
    """The episodes that a step ended, as they stood then. One that is not over was truncated."""

    rows: Array
    states: StateArray
    seats: Array


class SingleAgentBatch:
    """Games that always wait for a real choice of their learner, who has a random seat.

    Each other seat of each game is drawn from `opponents`. `forced_moves`, by default the
    `observer`, plays the learner's questions that have one answer. A game that ends before its
    first choice is dealt again, and counted in `unplayed`; so rate a bot by a tournament, which
    drops no game.
    """

    def __init__(
        self,
        rules: Rules,
        size: int,
        opponents: Sequence[Player],
        forced_moves: Player | None = None,
        illegal_action: str = "raise",
        observer: Observer | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        self.rules, self.observer = rules, observer or Observer(rules)
        self.size = check_size(rules, size, "num_envs", self.observer)
        self.illegal_action = ILLEGAL_ACTION("illegal_action", illegal_action)
        self.max_episode_steps = IntRange(1, or_none=True)("max_episode_steps", max_episode_steps)
        if not opponents:
            raise ValueError("opponents must name at least one bot")
        # A bot that is listed twice is drawn twice as often, but is called once.
        self._bots = list(dict.fromkeys(opponents))
        self._pool = np.array([self._bots.index(bot) for bot in opponents])
        self._forced_moves = forced_moves or self.observer
        self._one_thread = Threads(1, self.size)
        self._states: StateArray | None = None
        self.seats = np.zeros(self.size, np.int64)
        self.seeds = np.zeros(self.size, np.uint64)
        self.unplayed = 0
        self._rows = np.arange(self.size)
        self._deals = np.zeros(self.size, np.int64)
        self._bot_seeds = np.zeros(self.size, np.uint64)
        self._bot_seats = np.zeros((len(self._bots), self.size), np.uint8)
        self._rewards = np.zeros((self.size, rules.num_players), np.float32)
        self._begin_streams(check_seed(None))

    def _begin_streams(self, seed: int) -> None:
        # A game's seed comes from its row's stream, its row's key, and its number in that stream.
        self._streams, self._keys = np.full(self.size, seed, np.uint64), self._rows.copy()
        self._is_alone = np.zeros(self.size, np.bool_)  # whether a row had a seed of its own
        self._steps = np.zeros(self.size, np.int64)
        self.ended = np.zeros(self.size, np.bool_)  # episodes that wait to be dealt again
        self._unsettled = np.zeros(self.size, np.bool_)  # games in which a bot has yet to move
        self._legal_at: tuple[int, Array] | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _legal_at=None)
        if "_reflex" in state:  # a pickle of the first release
            self._forced_moves = self.observer = Observer(self.rules)
            self.max_episode_steps = None
            self._begin_streams(check_seed(state["_seed"]))
            if self._states is not None:
                self.ended = self._states.over
            del vars(self)["_reflex"]

    def __len__(self) -> int:
        return self.size

    @property
    def states(self) -> StateArray:
        if self._states is None:
            raise RuntimeError("no game has been dealt: call reset() first")
        return self._states

    @property
    def memory(self) -> str:
        return self.observer.memory

    @property
    def opponents(self) -> list[Player]:
        """Each once, however often it was listed."""
        return list(self._bots)

    def lineups(self, rows: Array) -> tuple[Array, Array]:
        """In these games: a bit mask of the seats of each of `opponents`, and the seed of all."""
        return self._bot_seats.T[rows], self._bot_seeds[rows]

    def keep_histories(self) -> None:
        """From now on a seat can be told what happened."""
        self.states.keep_histories()

    @property
    def truncated(self) -> Array:
        """Whether each episode has had its last step, as under Gymnasium's `TimeLimit`."""
        return self._steps >= (self.max_episode_steps or np.inf)

    def reset(self, seed: Any = None, deck: Any = None, rows: Array | None = None) -> None:
        """Deals every game afresh, or those of `rows`. With no seed, each goes on from its last.

        `seed` may be a list with an entry for every row, each of which then plays as a batch of
        one would. `deck` may be a dict by row.
        """
        rows = self._rows if rows is None else rows
        decks = (
            deck if isinstance(deck, dict) else {} if deck is None else dict.fromkeys(rows, deck)
        )
        for order in {id(order): order for order in decks.values()}.values():
            check_deck(self.rules, order)
        if len(rows) < self.size:
            _ = self.states  # the others must have been dealt
        self._seed_rows(rows, seed)
        if self._states is None:
            self._states = StateArray.dealt(self.rules, self.seeds)
            for player in (*self._bots, self.observer):
                if hasattr(player, "prepare"):
                    player.prepare(self._states)
        with self.states.lock:
            self._deal(rows, decks)

    def _seed_rows(self, rows: Array, seed: Any) -> None:
        streams = fold_in(self._streams, 0)
        if isinstance(seed, list | tuple) or np.ndim(seed) == 1:
            if len(seed) != self.size:
                raise ValueError(f"a list of seeds must have {self.size}, not {len(seed)}")
            given = {row: check_seed(seed[row]) for row in rows if seed[row] is not None}
            for row, own in given.items():
                streams[row], self._keys[row], self._is_alone[row] = own, 0, True
        elif seed is not None:
            streams[:] = check_seed(seed)
            self._keys[rows], self._is_alone[rows] = rows, False
        self._streams[rows], self._deals[rows] = streams[rows], 0

    def step(self, actions: Any, deal_again: bool = True) -> tuple[Array, Finished]:
        """Plays one action a game, and returns each learner's reward since its last choice.

        An episode that has `ended` ignores its action, and stays as it is.
        """
        states = self.states
        if not states.lock.acquire(blocking=False):
            raise RuntimeError(IN_USE)
        try:
            playing = np.flatnonzero(~self.ended)
            actions = whole_numbers("actions", actions, self.size)
            if len(playing) < self.size:
                actions[self.ended] = self._legal().argmax(axis=1)[self.ended]
            checked = check_actions(
                self.rules, actions, self._legal(), self.illegal_action, self._one_thread
            )
            checked[self.ended] = -1
            states.play(checked, self._rewards)
            self._steps += 1
            self._play_on(playing)
            rewards = self._rewards[self._rows, self.seats]
            self._rewards[:] = 0
            rows = np.flatnonzero((states.over | self.truncated) & ~self.ended)
            finished = Finished(rows, states.select(rows), self.seats[rows])
            self.ended[rows] = True
            if deal_again:
                self.deal_again(rows)
            return rewards, finished
        finally:
            states.lock.release()

    def deal_again(self, rows: Array) -> None:
        if len(rows):
            alone = rows[self._is_alone[rows]]
            self._deals[rows] += 1
            self._streams[alone], self._deals[alone] = fold_in(self._streams[alone], 0), 0
            self._deal(rows, {})

    def observations(self, reveal: bool = False) -> Array:
        return self.observer.observations(self.states, self.seats, reveal)

    def action_masks(self) -> Array:
        """A game that is over offers `pass`, since masked distributions fail on an empty mask."""
        masks = self._legal().copy()
        self.observer.prune(self.states, masks)
        masks[:, PASS] |= self.states.over
        return masks.view(np.bool_)

    def _legal(self) -> Array:
        states = self.states
        if self._unsettled.any():  # or the learner would be handed that bot's question
            raise RuntimeError("an opponent failed before it had moved: call reset()")
        if self._legal_at is None or self._legal_at[0] != states.changes:
            self._legal_at = states.changes, states.action_masks()
        return self._legal_at[1]

    def _deal(self, rows: Array, decks: dict[int, Any]) -> None:
        self._steps[rows], self.ended[rows] = 0, False
        for _ in range(_MOST_REDEALS):
            self.seeds[rows] = deal_seed(self._streams[rows], self._keys[rows], self._deals[rows])
            self.states.deal(rows, self.seeds)
            for row, deck in decks.items():
                self.states.deal([row], self.seeds, deck)
            self._seat_players(rows)
            self._play_on(rows)
            rows, decks = rows[self.states.games["ended_by"][rows] != 0], {}
            if not len(rows):
                return
            self.unplayed += len(rows)
            self._deals[rows] += 1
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
        states, seeds = self.states, self._bot_seeds
        asked, ended_by, moves = (states.games[name] for name in ("asked", "ended_by", "moves"))
        own_seats = (1 << self.seats).astype(np.uint8)
        self._unsettled[playing := rows] = True
        while len(rows):
            moving, before = np.zeros(self.size, np.uint8), moves[rows]
            moving[rows] = 1
            for bot, seats in zip(self._bots, self._bot_seats * moving, strict=True):
                bot.play_seats(states, seats, seeds, self._rewards)
            self._forced_moves.play_seats(states, own_seats * moving, seeds, self._rewards)
            waits = (asked[rows] != self.seats[rows]) & (ended_by[rows] == 0)
            if (waits & (moves[rows] == before)).any():
                raise ValueError(f"one of the opponents {self._bots} was asked, and did not move")
            rows = rows[waits]
        self._unsettled[playing] = False


def results(finished: Finished) -> dict[str, Array]:
    """What `info` tells of each game that is over."""
    states, own = finished.states, (np.arange(len(finished.rows)), finished.seats)
    return {"win_share": states.win_shares[own], "score": states.scores[own]}

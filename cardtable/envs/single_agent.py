"""Many games with one learner each. Bots have the other seats.

The Gymnasium environments and the Stable-Baselines3 `VecEnv` are thin layers on this.
"""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from cardtable.compiler import Array, kernel
from cardtable.core.actions import ILLEGAL_ACTION, check_actions, whole_numbers
from cardtable.core.checks import check_deck
from cardtable.core.game import Rules
from cardtable.core.moves import deal_seed
from cardtable.core.observer import Observer
from cardtable.core.options import IntRange
from cardtable.core.players import EVERYONE
from cardtable.core.rng import Seed, check_seed, fold_in
from cardtable.core.state import PASS
from cardtable.core.state_array import IN_USE, StateArray
from cardtable.core.threads import Threads
from cardtable.envs.batch import check_size
from cardtable.pickling import Pickled

_MOST_REDEALS = 1000
_SEAT, _BOTS, _OPPONENTS = (np.uint64(2**63 + key) for key in range(3))  # of a game's seed
_USE_MASKS = (
    ". A learner must keep to action_masks(), as sb3-contrib's MaskablePPO does and plain PPO "
    'does not; illegal_action="first_legal" plays the first legal action instead'
)


class Player(Protocol):
    """It may also have `prepare(states)`, to be shown the games before their first move.

    A compiled one has `play_around(states, seats, seeds, rewards, learners, answers, prunes)` too,
    which in the same pass plays each learner's answer, unless that is -1, and its forced moves.
    """

    def play_seats(self, states: StateArray, seats: Array, seeds: Array, rewards: Array) -> int:
        """Plays each game on while it asks one of `seats`, a bit mask, and adds up rewards."""


class Finished(NamedTuple):
    """The episodes that a step ended, as they stood then. One that is not over was truncated."""

    rows: Array
    states: StateArray
    seats: Array

    def results(self) -> list[dict[str, Any]]:
        """What `info` tells of each. Nobody has won an episode that was truncated."""
        games = self.states.games  # they are few, so lists are quicker than arrays
        each = zip(self.seats.tolist(), games["winners"].tolist(), games["scores"], strict=True)
        return [
            {"win_share": (won >> seat & 1) / max(won.bit_count(), 1), "score": scores.item(seat)}
            for seat, won, scores in each
        ]


class _Episodes(NamedTuple):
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


class SingleAgentBatch(
    Pickled,
    kind="learners",
    rebuilds="rules observer size seats seeds bot_seeds returns steps ended _bots _pool _states "
    "_episodes _rows _one_thread _legal_at",
):
    """Games that always wait for a real choice of their learner, who has a random seat.

    Each other seat of each game is drawn from `opponents`. The `observer` plays the learner's
    questions that have one answer. A game that ends before its first choice is dealt again, and
    counted in `unplayed`; so rate a bot by a tournament, which drops no game.
    """

    def __init__(
        self,
        rules: Rules,
        size: int,
        opponents: Sequence[Player],
        illegal_action: str = "raise",
        observer: Observer | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        self.rules, self.observer = rules, observer or Observer(rules)
        size = check_size(rules, size, "num_envs", self.observer)
        self.illegal_action = ILLEGAL_ACTION("illegal_action", illegal_action)
        self.max_episode_steps = IntRange(1, or_none=True)("max_episode_steps", max_episode_steps)
        if not opponents:
            raise ValueError("opponents must name at least one bot")
        # A bot that is listed twice is drawn twice as often, but is called once.
        self._bots = list(dict.fromkeys(opponents))
        self._pool = np.array([self._bots.index(bot) for bot in opponents])
        self.unplayed = 0
        episodes = _Episodes(
            seeds=np.zeros(size, np.uint64),
            seats=np.zeros(size, np.int64),
            bot_seats=np.zeros((size, len(self._bots)), np.uint8),
            bot_seeds=np.zeros(size, np.uint64),
            rewards=np.zeros((size, rules.num_players), np.float32),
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
        self._hold(None, episodes)

    def _hold(self, states: StateArray | None, episodes: _Episodes) -> Self:
        self._states, self._episodes, self.size = states, episodes, len(episodes.seeds)
        self.seats, self.seeds, self.ended = episodes.seats, episodes.seeds, episodes.ended
        self.bot_seeds, self.returns, self.steps = (
            episodes.bot_seeds,
            episodes.returns,
            episodes.steps,
        )
        self._rows, self._one_thread = np.arange(self.size), Threads(1, self.size)
        self._legal_at: tuple[int, Array] | None = None
        return self

    def as_data(self) -> dict[str, Any]:
        return {
            "observer": self.observer,
            "opponents": [self._bots[at] for at in self._pool],
            "states": self._states,
            "episodes": self._episodes._asdict(),
        }

    @classmethod
    def from_data(
        cls, observer: Observer, opponents: Any, states: Any, episodes: dict[str, Array]
    ) -> Self:
        own = _Episodes(**{name: np.array(array) for name, array in episodes.items()})
        return cls(observer.rules, 1, opponents, observer=observer)._hold(states, own)

    def fork(self, rows: Array) -> Self:
        """Copies of these games, with the same seats, opponents and chance. Rows may repeat."""
        episodes = _Episodes._make(array[rows] for array in self._episodes)
        return copy.copy(self)._hold(self.states.select(rows), episodes)

    @staticmethod
    def joined(forks: Sequence["SingleAgentBatch"]) -> "SingleAgentBatch":
        """Forks of one batch, as one."""
        each = zip(*(fork._episodes for fork in forks), strict=True)
        states = StateArray.joined([fork.states for fork in forks])
        return copy.copy(forks[0])._hold(states, _Episodes._make(map(np.concatenate, each)))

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

    def keep_histories(self) -> None:
        """From now on a seat can be told what happened."""
        self.states.keep_histories()

    @property
    def truncated(self) -> Array:
        """Whether each episode has had its last step, as under Gymnasium's `TimeLimit`."""
        return self.steps >= (self.max_episode_steps or 2**62)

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
        own = self._episodes
        streams = fold_in(own.streams, 0)
        if isinstance(seed, list | tuple) or np.ndim(seed) == 1:
            if len(seed) != self.size:
                raise ValueError(f"a list of seeds must have {self.size}, not {len(seed)}")
            given = {row: check_seed(seed[row]) for row in rows if seed[row] is not None}
            for row, stream in given.items():
                streams[row], own.keys[row] = stream, 0
                own.is_seeded[row] = own.is_alone[row] = True
        elif seed is not None:
            streams[:] = check_seed(seed)
            own.keys[rows], own.is_seeded[rows], own.is_alone[rows] = rows, True, False
        own.streams[rows], own.deals[rows] = streams[rows], 0

    def step(self, actions: Any, deal_again: bool = True) -> tuple[Array, Finished]:
        """Plays one action a game, and returns each learner's reward since its last choice.

        An episode that has `ended` ignores its action, and stays as it is.
        """
        states, own = self.states, self._episodes
        if not states.lock.acquire(blocking=False):
            raise RuntimeError(IN_USE)
        try:
            playing, legal = ~self.ended, self._legal()
            actions, waiting = whole_numbers("actions", actions, self.size), self.ended.nonzero()[0]
            if len(waiting):
                actions[waiting] = legal[waiting].argmax(axis=1)
            answers = check_actions(
                self.rules, actions, legal, self.illegal_action, self._one_thread, _USE_MASKS
            )
            answers[waiting] = -1
            own.steps[:] += 1
            self._play_on(playing, answers)
            rewards = own.rewards[self._rows, self.seats]
            own.rewards[:] = 0
            own.returns[:] += rewards
            rows = ((states.over | self.truncated) & playing).nonzero()[0]
            finished = Finished(rows, states.select(rows), self.seats[rows])
            self.ended[rows] = True
            if deal_again:
                self.deal_again(rows)
            return rewards, finished
        finally:
            states.lock.release()

    def deal_again(self, rows: Array) -> None:
        if len(rows):
            own = self._episodes
            own.deals[rows] += 1
            if len(alone := rows[own.is_alone[rows]]):
                own.streams[alone], own.deals[alone] = fold_in(own.streams[alone], 0), 0
            self._deal(rows, {})

    def observations(self, reveal: bool = False) -> Array:
        return self.observer.observations(self.states, self.seats, reveal)

    def action_masks(self) -> Array:
        """A game that is over offers `pass`, since masked distributions fail on an empty mask."""
        masks = self._legal().copy()
        self.observer.prune(self.states, masks)
        if self.ended.any():
            masks[:, PASS] |= self.states.over
        return masks.view(np.bool_)

    def _legal(self) -> Array:
        states = self.states
        if self._legal_at is None or self._legal_at[0] != states.changes:
            if self._episodes.unsettled.any():  # or the learner would be handed a bot's question
                raise RuntimeError("an opponent failed before it had moved: call reset()")
            self._legal_at = states.changes, states.action_masks()
        return self._legal_at[1]

    def _deal(self, rows: Array, decks: dict[int, Any]) -> None:
        states, own = self.states, self._episodes
        for _ in range(_MOST_REDEALS):
            _seat_players(rows, np.uint64(check_seed(None)), self._pool, own)
            states.deal(rows, self.seeds)
            for row, deck in decks.items():
                states.deal([row], self.seeds, deck)
            dealt = np.zeros(self.size, np.bool_)
            dealt[rows] = True
            self._play_on(dealt, np.full(self.size, -1))
            rows, decks = (states.over & dealt).nonzero()[0], {}
            if not len(rows):
                return
            self.unplayed += len(rows)
            own.deals[rows] += 1
        raise ValueError(f"games of {self.rules} end before the learner has a choice")

    def _play_on(self, playing: Array, answers: Array) -> None:
        """Plays the answers, and then on until each game is over or its learner has a choice."""
        states, own = self.states, self._episodes
        table = own.bot_seeds, own.rewards
        own.unsettled[playing], self._legal_at = True, None
        bot: Any = self._bots[0]
        is_plain = type(self.observer) is Observer and states.notes is None and not states.histories
        if is_plain and len(self._bots) == 1 and hasattr(bot, "play_around"):
            seats = playing * np.uint8(EVERYONE)
            bot.play_around(states, seats, *table, self.seats, answers, self.observer.prunes)
        else:
            states.play(answers, own.rewards)
            moving, learners = playing, (1 << self.seats).astype(np.uint8)
            while moving.any():
                before = states.games["moves"].copy()
                for bot, seats in zip(self._bots, own.bot_seats.T, strict=True):
                    bot.play_seats(states, seats * moving, *table)
                self.observer.play_seats(states, learners * moving, *table)
                moving = states.asks(~learners * moving)
                if (moving & (states.games["moves"] == before)).any():
                    raise ValueError(
                        f"one of the opponents {self._bots} was asked, and did not move"
                    )
        own.unsettled[playing] = False


@kernel()
def _seat_players(rows: Array, entropy: Seed, pool: Array, episodes: _Episodes) -> None:
    """Begins an episode in each of `rows`: its seed, and from that who sits where."""
    players = episodes.rewards.shape[1]
    for row in rows:
        stream = episodes.streams[row] if episodes.is_seeded[row] else entropy
        seed = deal_seed(stream, episodes.keys[row], episodes.deals[row])
        learner = np.int64(fold_in(seed, _SEAT) % np.uint64(players))
        episodes.seeds[row], episodes.seats[row] = seed, learner
        episodes.bot_seeds[row] = fold_in(seed, _BOTS)
        episodes.returns[row], episodes.steps[row], episodes.ended[row] = 0, 0, False
        for bot in range(episodes.bot_seats.shape[1]):
            episodes.bot_seats[row, bot] = 0
        for seat in range(players):
            drawn = pool[fold_in(fold_in(seed, _OPPONENTS), seat) % np.uint64(len(pool))]
            episodes.bot_seats[row, drawn] |= (seat != learner) << seat
            episodes.rewards[row, seat] = 0

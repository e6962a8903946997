"""Many games with one learner each. Bots have the other seats.

The Gymnasium environments and the Stable-Baselines3 `VecEnv` are thin layers on this.
"""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from cardtable.compiler import Array
from cardtable.core.actions import ILLEGAL_ACTION, check_actions, whole_numbers
from cardtable.core.checks import check_deck
from cardtable.core.game import Rules
from cardtable.core.moves import NO_LIMIT
from cardtable.core.observer import Observer
from cardtable.core.options import IntRange
from cardtable.core.rng import check_seed, entropy, fold_in
from cardtable.core.state import PASS
from cardtable.core.state_array import IN_USE, StateArray
from cardtable.envs.batch import check_size
from cardtable.envs.episodes import RESULT, Episodes, begin, settle
from cardtable.pickling import Pickled

_MOST_REDEALS = 1000
_USE_MASKS = (
    ". A learner must keep to action_masks(), as sb3-contrib's MaskablePPO does and plain PPO "
    'does not; illegal_action="first_legal" plays the first legal action instead'
)


class Learners(NamedTuple):
    """What a compiled bot needs to play each learner's answer, and then its forced moves."""

    seats: Array
    answers: Array  # or -1 for none
    prunes: bool
    legal: Array  # these two get the masks of its next choice
    shown: Array


class Player(Protocol):
    """It may also have `prepare(states)`, to be shown the games before their first move.

    A compiled one has `play_around(states, playing, seeds, rewards, learners)` too, which has
    every other seat of the games that are `playing`, and serves the `Learners` in the same pass.
    """

    def play_seats(self, states: StateArray, seats: Array, seeds: Array, rewards: Array) -> int:
        """Plays each game on while it asks one of `seats`, a bit mask, and adds up rewards."""


class SingleAgentBatch(
    Pickled,
    kind="learners",
    rebuilds="rules observer size seats seeds bot_seeds steps ended _bots _pool _states "
    "_episodes _rows _no_answers _legal _shown _masked_at",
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
        self._hold(None, Episodes.blank(size, rules.num_players, len(self._bots)))

    def _hold(self, states: StateArray | None, episodes: Episodes) -> Self:
        self._states, self._episodes, self.size = states, episodes, len(episodes.seeds)
        self.seats, self.seeds, self.ended = episodes.seats, episodes.seeds, episodes.ended
        self.bot_seeds, self.steps = episodes.bot_seeds, episodes.steps
        self._rows, self._no_answers = np.arange(self.size), np.full(self.size, -1)
        masks = np.zeros((2, self.size, len(self.rules.action_names)), np.int8)
        self._legal, self._shown, self._masked_at = masks[0], masks[1], -1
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
        own = Episodes(**{name: np.array(array) for name, array in episodes.items()})
        return cls(observer.rules, 1, opponents, observer=observer)._hold(states, own)

    def fork(self, rows: Array) -> Self:
        """Copies of these games, with the same seats, opponents and chance. Rows may repeat."""
        episodes = Episodes._make(array[rows] for array in self._episodes)
        return copy.copy(self)._hold(self.states.select(rows), episodes)

    @staticmethod
    def joined(forks: Sequence["SingleAgentBatch"]) -> "SingleAgentBatch":
        """Forks of one batch, as one."""
        each = zip(*(fork._episodes for fork in forks), strict=True)
        states = StateArray.joined([fork.states for fork in forks])
        return copy.copy(forks[0])._hold(states, Episodes._make(map(np.concatenate, each)))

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
        return self.steps >= (self.max_episode_steps or NO_LIMIT)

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
            self._deal(rows, False, decks)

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

    def step(self, actions: Any, deal_again: bool = True) -> tuple[Array, Array]:
        """Plays one action a game. An episode that has `ended` ignores it, and stays as it is.

        Returns each learner's reward since its last choice, and a `RESULT` for each that it ended.
        """
        states = self.states
        if not states.lock.acquire(blocking=False):
            raise RuntimeError(IN_USE)
        try:
            self._refresh_masks()
            if len(waiting := self.ended.nonzero()[0]):
                actions = whole_numbers("actions", actions, self.size)
                actions[waiting] = self._legal[waiting].argmax(axis=1)
            answers = check_actions(
                self.rules, actions, self._legal, self.illegal_action, _USE_MASKS
            )
            self._play_on(~self.ended, answers, True)
            rewards, results = np.empty(self.size, np.float32), np.empty(self.size, RESULT)
            limit = self.max_episode_steps or NO_LIMIT
            results = results[: settle(self._episodes, states.games, limit, rewards, results)]
            if deal_again:
                self.deal_again(results["row"])
            return rewards, results
        finally:
            states.lock.release()

    def deal_again(self, rows: Array) -> None:
        if len(rows):
            self._deal(np.ascontiguousarray(rows), True, {})

    def observations(self, rows: Array | None = None) -> Array:
        if rows is None:
            return self.observer.encode(self.states, self.seats)
        return self.observer.encode(self.states.select(rows), self.seats[rows])

    def action_masks(self) -> Array:
        """A game that is over offers `pass`, since masked distributions fail on an empty mask."""
        self._refresh_masks()
        masks = self._shown.copy()
        if len(self.ended.nonzero()[0]):
            masks[:, PASS] |= self.states.over
        return masks.view(np.bool_)

    def _refresh_masks(self) -> None:
        states = self.states
        if self._masked_at != states.changes:
            if self._episodes.unsettled.any():  # or the learner would be handed a bot's question
                raise RuntimeError("an opponent failed before it had moved: call reset()")
            self._shown[:] = self._legal[:] = states.action_masks()
            self.observer.prune(states, self._shown)
            self._masked_at = states.changes

    def _deal(self, rows: Array, is_next: bool, decks: dict[int, Any]) -> None:
        states, own = self.states, self._episodes
        for _ in range(_MOST_REDEALS):
            others_are_masked = self._masked_at == states.changes or len(rows) == self.size
            begin(own, rows, is_next, entropy(), self._pool)
            states.deal_unchecked(rows, self.seeds)
            for row, deck in decks.items():
                states.deal([row], self.seeds, deck)
            dealt = np.zeros(self.size, np.bool_)
            dealt[rows] = True
            self._play_on(dealt, self._no_answers, others_are_masked)
            own.unsettled[rows] = False
            rows, is_next, decks = rows[states.games["ended_by"][rows].nonzero()], True, {}
            if not len(rows):
                return
            self.unplayed += len(rows)
        raise ValueError(f"games of {self.rules} end before the learner has a choice")

    def _play_on(self, playing: Array, answers: Array, others_are_masked: bool) -> None:
        """Plays the answers, and then on until each game is over or its learner has a choice."""
        states, own = self.states, self._episodes
        table = own.bot_seeds, own.rewards
        bot: Any = self._bots[0]
        is_plain = type(self.observer) is Observer and states.notes is None and not states.histories
        if is_plain and len(self._bots) == 1 and hasattr(bot, "play_around"):
            learners = Learners(self.seats, answers, self.observer.prunes, self._legal, self._shown)
            bot.play_around(states, playing, *table, learners)
            self._masked_at = states.changes if others_are_masked else -1
            return
        own.unsettled[playing] = True
        states.play(np.where(playing, answers, -1), own.rewards)
        moving, seats = playing, (1 << self.seats).astype(np.uint8)
        while moving.any():
            before = states.games["moves"].copy()
            for bot, its_seats in zip(self._bots, own.bot_seats.T, strict=True):
                bot.play_seats(states, its_seats * moving, *table)
            self.observer.play_seats(states, seats * moving, *table)
            moving = states.asks(~seats * moving)
            if (moving & (states.games["moves"] == before)).any():
                raise ValueError(f"one of the opponents {self._bots} was asked, and did not move")
        own.unsettled[playing] = False

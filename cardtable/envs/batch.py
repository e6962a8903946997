"""Many games, stepped by one call."""

import os
from typing import Any, Self

import numpy as np

from cardtable.compiler import Array
from cardtable.core.actions import ILLEGAL_ACTION, check_actions
from cardtable.core.game import Rules
from cardtable.core.kernels import batch_step
from cardtable.core.masks import pick_random
from cardtable.core.moves import deal_seed
from cardtable.core.observer import Observer
from cardtable.core.options import FLAG, IntRange
from cardtable.core.players import EVERYONE, MAX_PLAYERS
from cardtable.core.rng import Seed, check_seed, entropy, fold_in
from cardtable.core.state_array import IN_USE, StateArray
from cardtable.core.threads import Threads
from cardtable.pickling import Pickled

_RESULTS = ("rewards", "done", "winners", "scores", "ended_by")


class Batch(
    Pickled,
    kind="batch",
    rebuilds="states rules action_names layout endings skip_forced observation action_mask player "
    "rewards done winners scores ended_by seeds _observer _threads _observation _player _results "
    "_seeds _deals _owed _legal _offered _action_mask _seed _deals_again _random_draws _changes",
):
    """Games that each take one action a step, from whichever player they ask.

    `step` and `reset` refill these arrays in place, so copy what you keep:

    - `observation`, `action_mask` and `player`: of the player who is now asked;
    - `rewards`: games by seats, of the last step;
    - `done`: whether the last step ended the game. It has then been dealt again;
    - `winners` and `scores` (games by seats) and `ended_by` (an index into `endings`): for games
      that are done;
    - `seeds`: game i is that of `env.reset(seed=int(seeds[i]))`.

    With `skip_forced`, a step plays on until the mask has a choice, and `rewards` is all that was
    paid on the way. A game that has no choice at all shows its first question, and then ends.
    """

    def __init__(
        self,
        rules: Rules,
        size: int,
        seed: int | None = None,
        threads: int = 1,
        illegal_action: str = "raise",
        skip_forced: bool = False,
        **settings: str,
    ) -> None:
        """`settings` are `observation`, `actions` and `memory`."""
        observer = Observer(rules, **settings)
        size = check_size(rules, size, observer=observer)
        states = StateArray(rules, np.zeros(size, rules.game.engine.STATE))
        self.illegal_action = ILLEGAL_ACTION("illegal_action", illegal_action)
        self._allocate(states, observer, threads, FLAG("skip_forced", skip_forced))
        observer.prepare(states)
        self.reset(seed)

    @classmethod
    def resume(cls, states: StateArray, seeds: Array, seed: int, threads: int = 1) -> Self:
        """A batch that plays these games to their end, and does not deal again."""
        batch = cls.__new__(cls)
        batch._allocate(states, Observer(states.rules), threads, False)
        batch.illegal_action, batch._seeds[:] = "raise", seeds
        batch._begin(seed, deals_again=False)
        return batch

    def as_data(self) -> dict[str, Any]:
        return {
            "states": self.states,
            "observer": self._observer,
            "threads": self._threads.count,
            "skip_forced": self.skip_forced,
            "seed": self._seed,
            "deals_again": self._deals_again,
            "random_draws": self._random_draws,
            "arrays": self._arrays(),
        }

    @classmethod
    def from_data(
        cls,
        seed: int | None,
        deals_again: bool,
        random_draws: int,
        arrays: dict[str, Array],
        **parts: Any,
    ) -> Self:
        batch = cls.__new__(cls)
        batch._allocate(**parts)
        batch._seed, batch._deals_again, batch._random_draws = seed, deals_again, random_draws
        for name, array in batch._arrays().items():
            array[:] = arrays[name]
        batch._show()
        return batch

    def _arrays(self) -> dict[str, Array]:
        own: dict[str, Array] = {"seeds": self._seeds, "deals": self._deals, "owed": self._owed}
        return own | dict(zip(_RESULTS, self._results, strict=True))

    def _allocate(
        self, states: StateArray, observer: Observer, threads: int, skip_forced: bool
    ) -> None:
        if skip_forced:
            observer.check_skipping()
        self.states, self._observer, self.skip_forced = states, observer, skip_forced
        self.rules = rules = states.rules
        self.action_names, self.layout = rules.action_names, observer.layout
        self.endings = rules.game.endings
        size, by_seat = len(states), (len(states), rules.num_players)
        self._threads = Threads(threads, size)
        # The kernels write to private names, so a caller who rebinds a public one breaks nothing.
        self.observation = self._observation = np.zeros((size, self.layout.size), self.layout.dtype)
        self.player = self._player = np.zeros(size, np.int64)
        self._results: tuple[Array, ...] = (
            np.zeros(by_seat, np.float32),
            np.zeros(size, np.bool_),
            np.zeros(by_seat, np.bool_),
            np.zeros(by_seat, np.int32),
            np.zeros(size, np.int8),
        )
        self.rewards, self.done, self.winners, self.scores, self.ended_by = self._results
        self.seeds = self._seeds = np.zeros(size, np.uint64)
        self._deals, self._owed = np.zeros(size, np.int64), np.zeros(by_seat, np.float32)
        # Actions are checked and drawn from private masks, since callers may write to theirs.
        self._legal = np.zeros((size, len(rules.action_names)), np.int8)
        self._offered = np.zeros_like(self._legal) if observer.prunes else self._legal
        self.action_mask = self._action_mask = np.zeros_like(self._legal)
        self._seed: int | None = None

    def __len__(self) -> int:
        return len(self._seeds)

    def reset(self, seed: int | None = None) -> None:
        """Deals every game afresh. With no seed, it goes on from the last."""
        if seed is None and self._seed is not None:
            seed = int(fold_in(self._seed, 0))
        rows, stream = np.arange(len(self)), check_seed(seed)
        with self.states.lock:
            self._seeds[:] = deal_seed(stream, rows, 0)
            self.states.deal(rows, self._seeds)
            self._begin(None if seed is None else stream, deals_again=True)

    def _begin(self, seed: int | None, deals_again: bool) -> None:
        self._seed, self._deals_again, self._random_draws = seed, deals_again, 0
        self._deals[:] = self._owed[:] = 0
        for array in self._results:
            array[:] = 0
        self._play(np.full(len(self), -1))
        self._tell_openings(np.arange(len(self)))

    def _stream(self) -> Seed:
        """Unless the user gave a seed there is none to keep, so copies and forks deal apart."""
        return entropy() if self._seed is None else np.uint64(self._seed)

    def step(self, actions: Any) -> None:
        """Plays one action in each game. If any is illegal, no game moves."""
        states = self.states
        if not states.lock.acquire(blocking=False):
            raise RuntimeError(IN_USE)
        try:
            if self._changes != states.changes:
                self._show()
            checked = check_actions(self.rules, actions, self._legal, self.illegal_action)
            if states.notes is not None or states.histories is not None:
                self._note(np.where(states.over, -1, checked))
            self._play(checked)
        finally:
            states.lock.release()

    def _play(self, actions: Array) -> None:
        states, observer = self.states, self._observer
        engine: Any = self.rules.game.engine
        encoder = observer.direct_encoder
        self._threads.run(
            batch_step(engine, *(encoder or (engine, False))),
            states.games,
            self.rules.setup,
            actions,
            self._stream(),
            self._deals_again,
            self._deals,
            self._seeds,
            states.deal_ids,
            entropy(),
            self._owed if self.skip_forced else None,
            observer.prunes,
            observer.remembers,
            self._legal,
            self._offered if observer.prunes or self.skip_forced else None,
            self._action_mask,
            self._observation if encoder else None,
            observer.arguments,
            self._player,
            *self._results,
        )
        self._changes = states.changes = states.changes + 1
        if self._deals_again and (states.notes is not None or states.histories is not None):
            dealt = self._results[1].nonzero()[0]
            states.note_deals(dealt)
            self._tell_openings(dealt)
        if not encoder:
            self._threads.run(self._observe)

    def _observe(self, first: int, stop: int) -> None:
        states, rows = self.states, slice(first, stop)
        part = StateArray(self.rules, states.games[rows], states.deal_ids[rows])  # its own lock
        part.notes = None if states.notes is None else states.notes[rows]
        self._observer.observations(part, self._player[rows], out=self._observation[rows])

    def _show(self) -> None:
        """Games that were not moved by `step`."""
        self._player[:], self._legal[:] = self.states.asked, self.states.action_masks()
        self._action_mask[:] = self._offered[:] = self._observer.action_masks(self.states)
        self._threads.run(self._observe)
        self._changes = self.states.changes

    def _note(self, actions: Array) -> None:
        """Adds a step that is about to be played to the notes and histories."""
        states = self.states
        if states.notes is not None:
            states.read(self.rules.game.kernels.remember, actions, states.notes)
        if self.skip_forced and states.histories is not None:
            ahead, rewards = states.copy(), np.zeros_like(self._owed)
            ahead.histories = states.histories
            ahead.play(actions, rewards)
            self._observer.play_seats(ahead, np.full(len(self), EVERYONE), None, rewards)
        else:
            states.note_actions(actions)

    def _tell_openings(self, rows: Array) -> None:
        """Starts at the deal the history of each of these games that waits for its first choice."""
        if self.skip_forced and (histories := self.states.histories) and len(rows):
            fresh = StateArray.dealt(self.rules, self._seeds[rows])
            from_deal, everyone = fresh.keep_histories(), np.full(len(rows), EVERYONE)
            self._observer.play_seats(fresh, everyone, None, self._owed[rows])
            for at, row in enumerate(rows):
                if fresh.position(at).state == self.states.position(row).state:
                    histories[row] = from_deal[at]

    def random_actions(self) -> Array:
        """A uniformly random action of each game's mask, from a stream of its own."""
        actions = np.empty(len(self), np.int64)
        self._threads.run(pick_random, self._offered, self._stream(), self._random_draws, actions)
        self._random_draws += len(self)
        return actions

    def observe(self, seats: Any) -> Array:
        """What one seat of each game observes, asked or not: give one for all, or one for each."""
        return self._observer.observations(self.states, seats)

    @property
    def memory(self) -> str:
        return self._observer.memory

    def keep_histories(self) -> None:
        """From now on a seat can be told what happened."""
        if self.states.histories is None:
            self.states.keep_histories()
            self._tell_openings(np.arange(len(self)))

    def observation_mask(self) -> Array:
        return self._observer.observation_masks(self.states, self.states.asked)

    def full_observation(self) -> Array:
        return self._observer.observations(self.states, self.states.asked, reveal=True)


def bytes_a_game(rules: Rules, observer: Observer | None = None) -> int:
    """An upper bound on the memory that one game of a batch takes."""
    engine: Any = rules.game.engine
    layout = observer.layout if observer else rules.layout
    notes = engine.NOTES.itemsize if observer and not observer.remembers else 0
    arrays = (
        layout.size * np.dtype(layout.dtype).itemsize
        + 3 * len(rules.action_names)
        + 9 * MAX_PLAYERS
        + 72
    )
    return engine.STATE.itemsize + notes + arrays


def check_size(
    rules: Rules, size: Any, name: str = "size", observer: Observer | None = None
) -> int:
    """`size` as an int, if that many games fit in memory."""
    games: int = IntRange(1)(name, size)
    needed, memory = games * bytes_a_game(rules, observer), _memory()
    if needed > memory:
        raise ValueError(
            f"{name} is too large: {games:,} games need {needed // 2**20:,} MiB, "
            f"and this machine has {memory // 2**20:,} MiB"
        )
    return games


def _memory() -> int:
    """Physical memory, or a container's limit if that is less."""
    try:
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (AttributeError, ValueError):  # Windows does not say
        return 2**40
    try:
        with open("/sys/fs/cgroup/memory.max") as limit:
            return min(memory, int(limit.read()))
    except (OSError, ValueError):
        return memory

"""Many games, stepped by one call."""

import os
from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.actions import ILLEGAL_ACTION, check_actions
from cardtable.core.game import Rules
from cardtable.core.masks import pick_random
from cardtable.core.moves import deal_seed
from cardtable.core.observer import Observer
from cardtable.core.options import FLAG, IntRange
from cardtable.core.players import EVERYONE, MAX_PLAYERS
from cardtable.core.rng import check_seed, fold_in
from cardtable.core.state_array import IN_USE, StateArray
from cardtable.core.threads import Threads

_RANDOM_ACTIONS = 2**63  # the key of that stream, far from those of the games


class Batch:
    """Games that each take one action a step, from whichever player they ask.

    `step` and `reset` refill these arrays in place, so copy what you keep:

    - `observation`, `action_mask` and `player`: of the player who is now asked;
    - `rewards`: games by seats, of the last step;
    - `done`: whether the last step ended the game. It has then been dealt again;
    - `winners` and `scores` (games by seats) and `ended_by` (an index into `endings`): for games
      that are done;
    - `seeds`: game i is that of `env.reset(seed=int(seeds[i]))`.

    With `skip_forced`, a step plays on until the mask has a choice, and `rewards` is all that was
    paid on the way.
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
        self._allocate(
            StateArray(rules, np.zeros(size, rules.game.engine.STATE)), threads, observer
        )
        self.illegal_action = ILLEGAL_ACTION("illegal_action", illegal_action)
        self.skip_forced = FLAG("skip_forced", skip_forced)
        if self.skip_forced:
            observer.check_skipping()
        observer.prepare(self.states)
        self.reset(check_seed(seed))

    @classmethod
    def resume(cls, states: StateArray, seeds: Array, seed: int, threads: int = 1) -> "Batch":
        """A batch that plays these games to their end, and does not deal again."""
        batch = cls.__new__(cls)
        batch._allocate(states, threads, Observer(states.rules))
        batch.illegal_action, batch.skip_forced = "raise", False
        batch.seeds[:] = seeds
        batch._begin(seed, deals_again=False)
        return batch

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The first release's pickles have no settings.
        vars(self).update({"_observer": Observer(state["rules"]), "skip_forced": False} | state)
        self._changes, self._offered = -1, state.get("_offered", state["_legal"])

    def _allocate(self, states: StateArray, threads: int, observer: Observer) -> None:
        self.states, self._observer = states, observer
        self.rules = rules = states.rules
        self.action_names, self.layout = rules.action_names, observer.layout
        self.endings = rules.game.endings
        size, by_seat = len(states), (len(states), rules.num_players)
        self._threads = Threads(threads, size)
        # The kernels write to these, so a caller who rebinds a public name breaks nothing.
        self._out: tuple[Array, ...] = (
            np.zeros((size, self.layout.size), self.layout.dtype),
            np.zeros(size, np.int64),
            np.zeros(by_seat, np.float32),
            np.zeros(size, np.bool_),
            np.zeros(by_seat, np.bool_),
            np.zeros(by_seat, np.int32),
            np.zeros(size, np.int8),
        )
        self.observation, self.player, self.rewards, self.done = self._out[:4]
        self.winners, self.scores, self.ended_by = self._out[4:]
        self.seeds = self._seeds = np.zeros(size, np.uint64)
        self._deals = np.zeros(size, np.int64)
        # Actions are checked against a private mask, since callers may write to the public one.
        self._legal = np.zeros((size, len(rules.action_names)), np.int8)
        self.action_mask = self._action_mask = np.zeros_like(self._legal)

    def __len__(self) -> int:
        return len(self._seeds)

    def reset(self, seed: int | None = None) -> None:
        """Deals every game afresh. With no seed, it goes on from the last."""
        seed = int(fold_in(self._seed, 0)) if seed is None else check_seed(seed)
        rows = np.arange(len(self))
        self._seeds[:] = deal_seed(seed, rows, 0)
        with self.states.lock:
            self.states.deal(rows, self._seeds)
            self._begin(seed, deals_again=True)

    def _begin(self, seed: int, deals_again: bool) -> None:
        self._seed, self._deals_again = np.uint64(seed), deals_again
        self._random_stream = fold_in(seed, _RANDOM_ACTIONS)
        self._random_draws = 0
        self._deals[:] = self._out[2][:] = 0
        self._note_results(np.arange(len(self)))
        self._owed = np.zeros_like(self.rewards)
        self._skip(self._owed)
        self._show()

    def step(self, actions: Any) -> None:
        """Plays one action in each game. If any is illegal, no game moves."""
        states = self.states
        if not states.lock.acquire(blocking=False):
            raise RuntimeError(IN_USE)
        try:
            if self._changes != states.changes:
                self._show()
            checked = check_actions(
                self.rules, actions, self._legal, self.illegal_action, self._threads
            )
            if self.skip_forced:
                self._step_in_stages(checked)
            elif self._observer.is_default and states.notes is None and states.histories is None:
                self._step_at_once(checked, self._out[0])
            else:
                self._step_then_observe(checked)
        finally:
            states.lock.release()

    def _step_at_once(self, actions: Array, observation: Array | None) -> None:
        """One kernel, which is done with a game while it is in the processor's cache."""
        self._threads.run(
            self.rules.game.kernels.step,
            self.states.games,
            self.rules.setup,
            actions,
            self._seed,
            self._deals_again,
            self._deals,
            self._seeds,
            self._legal,
            self._action_mask,
            observation,
            *self._out[1:],
        )

    def _step_then_observe(self, actions: Array) -> None:
        states = self.states
        answers = actions if self._deals_again else np.where(states.over, -1, actions)
        states.note_actions(answers)
        if states.notes is not None:
            states.read(self.rules.game.kernels.remember, answers, states.notes)
        self._step_at_once(actions, None)
        states.changes += 1
        if self._deals_again and len(dealt := self._out[3].nonzero()[0]):
            states.note_deals(dealt)
        self._observe()

    def _step_in_stages(self, actions: Array) -> None:
        states, rewards = self.states, self._out[2]
        rewards[:] = 0
        actions[states.over] = -1
        states.play(actions, rewards)
        self._skip(rewards)
        if self.skip_forced:  # what a game pays before its first choice comes with its first step
            rewards += self._owed
            self._owed = np.zeros_like(rewards)
        ended = np.flatnonzero(states.over)
        self._note_results(ended)
        if self._deals_again and len(ended):
            self._deals[ended] += 1
            self._seeds[ended] = deal_seed(self._seed, ended, self._deals[ended])
            states.deal(ended, self._seeds)
            self._skip(self._owed, self._out[3])
        self._show()

    def _skip(self, rewards: Any, games: Any = True) -> None:
        if self.skip_forced:
            seats = np.full(len(self), EVERYONE, np.uint8) * games
            self._observer.play_seats(self.states, seats, None, rewards)

    def _note_results(self, rows: Array) -> None:
        done, winners, scores, ended_by = self._out[3:]
        done[:], ended_by[:] = self.states.over, self.states.games["ended_by"]
        if len(rows):
            chosen = self.states if len(rows) == len(self) else self.states.select(rows)
            winners[rows], scores[rows] = chosen.winners, chosen.scores

    def _show(self) -> None:
        self._out[1][:] = self.states.asked
        self.states.read(self.rules.game.kernels.action_mask, self._legal)
        self._observe()

    def _observe(self) -> None:
        """Fills in the observations and the masks, from the players and their legal actions."""
        states, (observation, player) = self.states, self._out[:2]
        self._offered = self._legal.copy() if self._observer.prunes else self._legal
        self._observer.prune(states, self._offered)
        self._action_mask[:] = self._offered

        def observe(first: int, stop: int) -> None:
            rows = slice(first, stop)
            part = StateArray(self.rules, states.games[rows], states.deal_ids[rows])  # its own lock
            part.notes = None if states.notes is None else states.notes[rows]
            self._observer.observations(part, player[rows], out=observation[rows])

        self._threads.run(observe)
        self._changes = states.changes

    def random_actions(self) -> Array:
        """A uniformly random action of each game's mask, from a stream of its own."""
        actions, masks = np.empty(len(self), np.int64), self._offered
        self._threads.run(pick_random, masks, self._random_stream, self._random_draws, actions)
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
        if self.states.histories is not None:
            return
        histories = self.states.keep_histories()
        if self.skip_forced:  # a game that waits for its first choice has had moves already
            fresh = StateArray.dealt(self.rules, self._seeds)
            from_deal, everyone = fresh.keep_histories(), np.full(len(self), EVERYONE, np.uint8)
            self._observer.play_seats(fresh, everyone, None, np.zeros_like(self._out[2]))
            for row, history in enumerate(histories):
                if fresh.position(row).state == history.start.state:
                    histories[row] = from_deal[row]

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

"""Many games, stepped by one call."""

import os
from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.actions import ILLEGAL_ACTION, check_actions
from cardtable.core.game import Rules
from cardtable.core.kernels import deal_seed, pick_random
from cardtable.core.options import IntRange
from cardtable.core.players import MAX_PLAYERS
from cardtable.core.rng import check_seed, fold_in
from cardtable.core.state_array import StateArray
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
    """

    def __init__(
        self,
        rules: Rules,
        size: int,
        seed: int | None = None,
        threads: int = 1,
        illegal_action: str = "raise",
    ) -> None:
        size = check_size(rules, size)
        self._allocate(StateArray(rules, np.zeros(size, rules.game.engine.STATE)), threads)
        self.illegal_action = ILLEGAL_ACTION("illegal_action", illegal_action)
        self.reset(check_seed(seed))

    @classmethod
    def resume(cls, states: StateArray, seeds: Array, seed: int, threads: int = 1) -> "Batch":
        """A batch that plays these games to their end, and does not deal again."""
        batch = cls.__new__(cls)
        batch._allocate(states, threads)
        batch.illegal_action = "raise"
        batch.seeds[:] = seeds
        batch._begin(seed, deals_again=False)
        return batch

    def _allocate(self, states: StateArray, threads: int) -> None:
        self.states = states
        self.rules = rules = states.rules
        self.action_names, self.layout = rules.action_names, rules.layout
        self.endings = rules.game.endings
        size, by_seat = len(states), (len(states), rules.num_players)
        self._threads = Threads(threads, size)
        # The kernels write to these, so a caller who rebinds a public name breaks nothing.
        self._out = (
            np.zeros((size, rules.layout.size), np.int8),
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
        self.states.deal(rows, self._seeds)
        self._begin(seed, deals_again=True)

    def _begin(self, seed: int, deals_again: bool) -> None:
        self._seed, self._deals_again = np.uint64(seed), deals_again
        self._random_stream = fold_in(seed, _RANDOM_ACTIONS)
        self._random_draws = 0
        states, kernels, setup = self.states, self.rules.game.kernels, self.rules.setup
        observation, player, rewards, done, winners, scores, ended_by = self._out
        self._deals[:] = rewards[:] = 0
        player[:], done[:], ended_by[:] = states.asked, states.over, states.games["ended_by"]
        winners[:], scores[:] = states.winners, states.scores
        kernels.observe(states.games, setup, player, False, observation)
        kernels.action_mask(states.games, setup, self._legal)
        self._action_mask[:] = self._legal

    def step(self, actions: Any) -> None:
        """Plays one action in each game. If any is illegal, no game moves."""
        checked = check_actions(
            self.rules, actions, self._legal, self.illegal_action, self._threads
        )
        self._threads.run(
            self.rules.game.kernels.step,
            self.states.games,
            self.rules.setup,
            checked,
            self._seed,
            self._deals_again,
            self._deals,
            self._seeds,
            self._legal,
            self._action_mask,
            *self._out,
        )

    def random_actions(self) -> Array:
        """A uniformly random legal action for each game, from a stream of its own."""
        actions = np.empty(len(self), np.int64)
        self._threads.run(
            pick_random, self._legal, self._random_stream, self._random_draws, actions
        )
        self._random_draws += len(self)
        return actions

    def observation_mask(self) -> Array:
        return self.states.observation_masks(self.states.asked)

    def full_observation(self) -> Array:
        return self.states.observations(self.states.asked, reveal=True)


def bytes_a_game(rules: Rules) -> int:
    """An upper bound on the memory that one game of a batch takes."""
    arrays = rules.layout.size + 2 * len(rules.action_names) + 9 * MAX_PLAYERS + 64
    return rules.game.engine.STATE.itemsize + arrays


def check_size(rules: Rules, size: Any, name: str = "size") -> int:
    """`size` as an int, if that many games fit in memory."""
    games: int = IntRange(1)(name, size)
    needed, memory = games * bytes_a_game(rules), _memory()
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

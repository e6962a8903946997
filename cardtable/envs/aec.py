"""The PettingZoo environment of any game."""

import copy
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import logger, spaces
from pettingzoo import AECEnv

from cardtable.actions import ActionSpace
from cardtable.compiler import Array
from cardtable.core.actions import ILLEGAL_ACTION, check_action, refusal
from cardtable.core.checks import deck_in
from cardtable.core.game import GameSpec, Outcome
from cardtable.core.observer import Observer
from cardtable.core.options import OneOf
from cardtable.core.players import EVERYONE
from cardtable.core.rng import check_seed, fold_in
from cardtable.core.state_array import IN_USE, StateArray
from cardtable.core.text import short_repr
from cardtable.envs.seat import Seat
from cardtable.envs.spaces import action_space, observation_space
from cardtable.pickling import Pickled
from cardtable.records import GameRecord, check_names
from cardtable.render.english import encodable
from cardtable.render.recall import recall
from cardtable.render.screen import as_picture, as_text
from cardtable.render.story import Narrator

_NEXT_GAME = 2**63  # the key by which one game's seed leads to the next
_EVERY_SEAT = np.array([EVERYONE], np.uint8)
_STEPS_TOLD = 8  # by a rendering as text
_ALL_RETIRED = "the game is over: call reset() to deal another"


class CardEnv(
    Pickled,
    AECEnv,
    kind="aec",
    rebuilds="rules action_names layout outcome _observer _states _last_seed _trail _paid _earned "
    "_shown _parts _changes _asked",
):
    """One game, one question at a time. Each game's `raw_env` is a subclass.

    `render_view` says whose knowledge `render` shows: that of the player who is `"asked"`, of one
    agent such as `"player_0"`, or of the `"referee"`, who sees every card. `observation`,
    `actions` and `memory` say what `observe` shows. All else is an option of the rules.
    """

    game: ClassVar[GameSpec]
    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": ["ansi", "human", "rgb_array"],
        "render_fps": 1,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        *,
        render_mode: str | None = None,
        render_view: str = "asked",
        illegal_action: str = "raise",
        observation: str = "raw",
        actions: str = "legal",
        memory: str = "perfect",
        **options: Any,
    ) -> None:
        self.render_mode = OneOf(None, *self.metadata["render_modes"])("render_mode", render_mode)
        self.illegal_action = ILLEGAL_ACTION("illegal_action", illegal_action)
        self._adopt(Observer(self.game.rules(**options), observation, actions, memory))
        views = OneOf("asked", "referee", *self.possible_agents)
        self.render_view = views("render_view", render_view)

    def as_data(self) -> dict[str, Any]:
        states = None if self._states is None else self._current()
        trail = () if states is None else self._trail
        return {
            "observer": self._observer,
            "states": states,
            "seed": self._last_seed,
            "trail": trail,
        }

    @classmethod
    def from_data(
        cls, observer: Observer, states: StateArray | None, seed: int | None, trail: Any = ()
    ) -> Self:
        game = observer.rules.game
        env: Self = object.__new__(cls if issubclass(cls, game.env) else game.env)
        env._adopt(observer)
        if states is not None:
            env._begin(states)
            env._last_seed, env._trail, env._paid = seed, trail, True
        return env

    def _adopt(self, observer: Observer) -> None:
        self._observer, rules = observer, observer.rules
        self.rules: Any = rules
        self.action_names = rules.action_names
        self.layout = observer.layout
        self.possible_agents = [f"player_{seat}" for seat in range(rules.num_players)]
        self.agents: list[str] = []
        self.outcome: Outcome | None = None
        self._states: StateArray | None = None
        # None until the user gives one, so that copies of an unseeded environment deal apart.
        self._last_seed: int | None = None
        self.game_seed: int | None = None
        self.stacked_deck: tuple[str, ...] | None = None

    @classmethod
    def resume(cls, states: StateArray, seed: int) -> Self:
        """An environment that takes over one game in progress. `reset()` goes on from `seed`."""
        env = cls.from_data(Observer(states.rules), states, seed)
        env.render_mode, env.render_view, env.illegal_action = None, "asked", "raise"
        return env

    @property
    def observer(self) -> Observer:
        """The settings `observation`, `actions` and `memory`."""
        return self._observer

    @cached_property
    def action_spaces(self) -> dict[str, ActionSpace]:
        return {agent: action_space(self._observer) for agent in self.possible_agents}

    @cached_property
    def observation_spaces(self) -> dict[str, spaces.Dict]:
        def space() -> spaces.Dict:
            return spaces.Dict(
                observation=observation_space(self.layout),
                observation_mask=spaces.Box(0, 1, (self.layout.size,), np.int8),
                action_mask=spaces.Box(0, 1, (len(self.action_names),), np.int8),
            )

        return {agent: space() for agent in self.possible_agents}

    @cached_property
    def state_space(self) -> spaces.Box:
        return observation_space(self.layout)

    def action_space(self, agent: str) -> ActionSpace:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deals a game. `options={"deck": [...]}` stacks the deck; other keys mean nothing."""
        if seed is None and self._last_seed is not None:
            seed = int(fold_in(self._last_seed, _NEXT_GAME))
        is_seeded, seed, deck = seed is not None, check_seed(seed), deck_in(options)
        states = StateArray.dealt(self.rules, seed, deck)
        self._observer.prepare(states)
        if self._states is not None:  # one lock for all its games, so a step cannot straddle two
            states.lock = self._states.lock
        with states.lock:
            self._begin(states)
        self.game_seed, self._last_seed = seed, seed if is_seeded else None
        self.stacked_deck = None if deck is None else tuple(map(str, deck))
        if self.render_mode is not None:
            self._watch(states.copy())

    def _begin(self, states: StateArray) -> None:
        self._states = states
        states.keep_histories()
        # With `history`, these two make the game again. A sampled world has no seed.
        self.game_seed = self.stacked_deck = None
        self.history: list[int] = []
        self._trail: tuple[StateArray, ...] = ()  # the last few positions, kept only to render them
        self.agents = agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(agents, 0.0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos = {agent: {"illegal_actions": 0} for agent in agents}
        self._skip_agent_selection = None
        self._paid = False
        self._earned = np.zeros(len(agents))
        self._show_in(np.empty(2 * self.rules.layout.size + len(self.action_names), np.int8))
        self._catch_up(states)

    def _show_in(self, shown: Array) -> None:
        """`step_one` writes the player's observation, observation mask and action mask here."""
        size = self.rules.layout.size
        self._shown, self._parts = shown, (shown[:size], shown[size : 2 * size], shown[2 * size :])

    def _catch_up(self, states: StateArray) -> None:
        """With a game that is new, or that was moved through `states`."""
        with states.lock:
            self._changes = states.changes
            if len(self.agents) == len(self.possible_agents):
                self._play(states, -1)
                self._check_end(states)

    def _current(self) -> StateArray:
        states = self._states
        if states is None:
            return self._started()
        if states.changes != self._changes:
            self._catch_up(states)
        return states

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        self._started()
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        states = self._states
        if states is None or states.changes != self._changes:  # the usual loop has no call to spare
            self._current()
        if not self.agents:
            raise RuntimeError(_ALL_RETIRED)
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent].copy(),
        )

    def observe(self, agent: str) -> dict[str, Array]:
        states = self._states
        if states is None or states.changes != self._changes:
            states = self._current()
        if agent != self._asked or not self._observer.is_default:
            return self._observer.observe(states, self._seat_of(agent))
        observation, observation_mask, action_mask = self._parts
        return {
            "observation": observation.copy(),
            "observation_mask": observation_mask.copy(),
            "action_mask": action_mask.copy(),
        }

    def step(self, action: Any) -> None:
        lock = (self._started() if self._states is None else self._states).lock
        if not lock.acquire(False):
            raise RuntimeError(IN_USE)
        try:
            states = self._states
            if states is None or states.changes != self._changes:
                states = self._current()
            has_ended = self.outcome is not None or len(self.agents) < len(self.possible_agents)
            if has_ended or (action is None and self._is_cut_short()):
                self._retire(action)
            else:
                self._answer(states, action)
        finally:
            lock.release()

    def _is_cut_short(self) -> bool:
        """Whether a wrapper has ended this agent's episode. No game goes on without a player."""
        agent = self.agent_selection
        is_cut = self.truncations[agent] or self.terminations[agent]
        if is_cut:
            self.truncations = {name: not self.terminations[name] for name in self.agents}
        return is_cut

    def _answer(self, states: StateArray, action: Any) -> None:
        agent, action, mask = self._asked, check_action(self.rules, action), self._parts[2]
        if not mask.item(action):
            action = self._instead_of(agent, action, mask)
        self.history.append(action)
        states.histories[0].actions.append(action)  # type: ignore[index]
        self._cumulative_rewards[agent] = 0.0
        if states.notes is not None:
            states.read(self.game.kernels.remember, np.array([action]), states.notes)
        if self._play(states, action):
            self.rewards = dict(zip(self.agents, self._earned.tolist(), strict=True))
            self._paid = True
            self._accumulate_rewards()
            self._check_end(states)
        elif self._paid:
            self.rewards, self._paid = dict.fromkeys(self.agents, 0.0), False
        if self.render_mode is not None:
            self._watch(states.copy())

    def skip_forced(self) -> list[float]:
        """Plays on until the mask has a choice, and returns what each seat was paid on the way."""
        states, paid = self._current(), np.zeros((1, len(self.possible_agents)))
        played = states.keep_histories()[0].actions
        if moves := self._observer.play_seats(states, _EVERY_SEAT, None, paid):
            self._catch_up(states)
            self.history += played[-moves:]
            for action in played[-moves:] if self.render_mode else ():
                position = self._trail[-1].copy()
                position.play(np.array([action]), np.zeros(paid.shape, np.float32))
                self._watch(position)
        return paid[0].tolist()

    def _play(self, states: StateArray, action: int) -> bool:
        scored: bool
        seat, scored = self.game.kernels.step_one(
            states.games, self.rules.setup, action, self._earned, self._shown
        )
        self.agent_selection = self._asked = self.possible_agents[seat]
        return scored

    def _instead_of(self, agent: str, action: int, mask: Array) -> int:
        if self.illegal_action == "raise":
            raise ValueError(f"{agent}: {refusal(self.rules, action, mask)}")
        self.infos[agent] = {"illegal_actions": self.infos[agent]["illegal_actions"] + 1}
        return int(mask.argmax())

    def _check_end(self, states: StateArray) -> None:
        self.outcome = self.game.outcome(states.games[0], self.rules.num_players)
        if self.outcome is not None:
            self.terminations = dict.fromkeys(self.agents, True)

    def _retire(self, action: Any) -> None:
        if not self.agents:
            raise RuntimeError(_ALL_RETIRED)
        if action is not None:
            raise ValueError(
                f"the game is over, so the only action is None, not {short_repr(action)}"
            )
        # PettingZoo changes these in place, and the caller may have kept them.
        self._own_containers()
        self._was_dead_step(None)

    def _own_containers(self) -> None:
        self.agents = list(self.agents)
        self.rewards, self._cumulative_rewards = {**self.rewards}, {**self._cumulative_rewards}
        self.terminations, self.truncations = {**self.terminations}, {**self.truncations}
        self.infos = {agent: info.copy() for agent, info in self.infos.items()}

    def full_observation(self, agent: str) -> Array:
        """The observation with nothing hidden, for critics."""
        observation: Array = self._observer.observations(
            self._started(), self._seat_of(agent), True
        )[0]
        return observation

    def state(self) -> Array:
        return self.full_observation(self.possible_agents[0])

    @property
    def states(self) -> StateArray:
        """The true game, hidden cards and all, for narrators and tools. A player gets `seat`."""
        return self._started()

    def seat(self, agent: str, players: Sequence[str] | None = None) -> Seat:
        """A snapshot of all that this player may have. `players` names the seats in its text."""
        states, index, memory = self._started(), self._seat_of(agent), self._observer.memory
        names = None if players is None else check_names(players, self.rules)
        return Seat(states.copy(), index, recall(states, 0, index, memory, names), memory, names)

    def reveal(self) -> Any:
        """The view of `player_0` with every card face up, and the draw pile."""
        return self._started().view(0, reveal=True)

    def clone(self) -> Self:
        """A copy of the game as it stands. Its spaces are new, so they are not seeded."""
        twin = copy.copy(self)
        for space in ("action_spaces", "observation_spaces", "state_space"):
            twin.__dict__.pop(space, None)
        twin.possible_agents = list(self.possible_agents)
        if self._states is not None:
            twin._states, twin.history = self._states.__deepcopy__({}), list(self.history)
            twin._show_in(self._shown.copy())
            twin._earned = self._earned.copy()
            twin._own_containers()
        return twin

    def record(self, players: Sequence[str] | None = None) -> GameRecord:
        """The game so far, to save or to replay. `players` gives each seat a name."""
        self._started()
        if self.game_seed is None:
            raise ValueError("a sampled world has no record, since no seed deals it")
        actions = tuple(self.action_names[action] for action in self.history)
        names = None if players is None else check_names(players, self.rules)
        return GameRecord(self.rules, self.game_seed, actions, self.stacked_deck, names)

    def render(self) -> Any:
        """The table, what just happened and the question, as `render_view` knows them."""
        if self.render_mode is None:
            logger.warn("render() does nothing, since the environment has no render_mode")
            return None
        trail = self._trail or (self._started(),)
        viewer = self._asked if self.render_view == "asked" else self.render_view
        narrator = Narrator(self.rules, None if viewer == "referee" else self._seat_of(viewer))
        *earlier, now = narrator.follow_all(trail)
        if self.render_mode == "rgb_array":
            from cardtable.render.raster import paint  # imports Pillow

            return np.array(paint(as_picture(now)))
        text = as_text(
            now.scene, [*(news for then in earlier for news in then.news), *now.sentences]
        )
        if self.render_mode == "ansi":
            return text
        print(encodable(text), end="\n\n")
        return None

    def _watch(self, position: StateArray) -> None:
        self._trail = (*self._trail[-_STEPS_TOLD:], position)
        if self.render_mode == "human":
            self.render()

    def close(self) -> None:
        """There is nothing to release."""

    def _started(self) -> StateArray:
        if self._states is None:
            raise RuntimeError("no game has been dealt: call reset() first")
        return self._states

    def _seat_of(self, agent: str) -> int:
        if agent not in self.possible_agents:
            raise ValueError(f"there is no agent {agent!r}; there are {self.possible_agents}")
        return self.possible_agents.index(agent)

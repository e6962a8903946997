"""One game in progress, and what each player observes of it."""

import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pyspiel

from cardtable.core.actions import check_action
from cardtable.core.observer import Observer
from cardtable.core.options import IntRange
from cardtable.envs.aec import CardEnv
from cardtable.envs.seat import Seat
from cardtable.openspiel.information_state import InformationState, describe

SEED_BYTES = 8  # a chance node for each, the lowest first
_BYTE = IntRange(0, 255)
CHANCE_OUTCOMES = [(byte, 1 / 256) for byte in range(256)]


class Play:
    """An environment from its deal on, or from when it was sampled, and what each seat recalls."""

    def __init__(self, env: CardEnv) -> None:
        self.env, self.start = env, env.states.copy()
        self.rewards = self.returns = [0.0] * env.max_num_agents
        self.recalled: dict[int, InformationState] = {}  # made on demand, so rollouts are quick

    def __deepcopy__(self, memo: Any) -> Self:
        twin = copy.copy(self)
        twin.env, twin.recalled = self.env.clone(), dict(self.recalled)
        return twin

    def step(self, action: int) -> None:
        self.env.step(action)
        self.rewards = list(self.env.rewards.values())
        if any(self.rewards):
            self.returns = [sum(both) for both in zip(self.returns, self.rewards, strict=True)]

    def recall(self, seat: int) -> InformationState:
        known = self.recalled.get(seat) or InformationState.first(self.start, seat)
        self.recalled[seat] = known = known.after(self.env.history)
        return known


class State(pyspiel.State):
    """Chance picks the seed, and then it is the game of `env.reset(seed)`."""

    def __init__(self, game: Any, play: Play | None = None) -> None:
        super().__init__(game)
        # OpenSpiel clones a state by a deep copy of each attribute, and serialises it by a pickle.
        self._seed, self.play = b"", play

    def __reduce__(self) -> tuple[Any, ...]:
        return _deserialize, (self.get_game(), self.serialize())

    def __deepcopy__(self, memo: Any) -> "State":
        return self.clone()

    @property
    def env(self) -> CardEnv:
        """A copy of the game as a PettingZoo environment, for its `record`, `seat` or `outcome`."""
        return self._dealt().env.clone()

    def _dealt(self) -> Play:
        if self.play is None:
            raise RuntimeError("no game has been dealt: chance is still choosing the seed")
        return self.play

    def current_player(self) -> int:
        if self.play is None:
            return int(pyspiel.PlayerId.CHANCE)
        env = self.play.env
        if env.outcome is not None:
            return int(pyspiel.PlayerId.TERMINAL)
        return env.possible_agents.index(env.agent_selection)

    def is_terminal(self) -> bool:
        return self.play is not None and self.play.env.outcome is not None

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(CHANCE_OUTCOMES) if self.play is None else []

    def _legal_actions(self, player: int) -> list[int]:
        env = self._dealt().env
        mask = env.observe(env.agent_selection)["action_mask"]
        self.get_game().observer.prune(env.states, mask[None])
        return mask.nonzero()[0].tolist()

    def _apply_action(self, action: int) -> None:
        if self.is_terminal():
            raise ValueError("the game is over, so no action is legal")
        if self.play is not None:
            self.play.step(action)
            return
        self._seed += bytes([_BYTE("a chance outcome", action)])
        if len(self._seed) == SEED_BYTES:
            rules = self.get_game().rules
            env = rules.game.env(**rules.__getstate__())
            env.reset(seed=int.from_bytes(self._seed, "little"))
            self.play = Play(env)

    def _action_to_string(self, player: int, action: int) -> str:
        if player == int(pyspiel.PlayerId.CHANCE):
            return f"seed:{action}"
        rules = self.get_game().rules
        return rules.action_names[check_action(rules, action)]

    def rewards(self) -> list[float]:
        return self.returns() if self.play is None else list(self.play.rewards)

    def returns(self) -> list[float]:
        return [0.0] * self.num_players() if self.play is None else list(self.play.returns)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "State":
        """A sampled world. `player` recalls all that it did, and the others what they see there."""
        if self.play is None:  # nobody knows anything yet
            return State(self.get_game())
        seat = Seat(self.play.env.states.copy(), player)
        play = Play(seat.sample_world(int(sampler() * 2**53)))
        play.rewards, play.returns = self.play.rewards, self.play.returns
        play.recalled[player] = self.play.recall(player)._replace(states=play.start, played=0)
        return State(self.get_game(), play)

    def __str__(self) -> str:
        if self.play is None:
            return f"choosing the seed: {list(self._seed)}"
        env, start = self.play.env, self.play.start
        is_sampled = env.game_seed is None
        origin = describe(start.view(0, reveal=True), 0) if is_sampled else f"seed {env.game_seed}"
        return "\n".join([origin, " ".join(env.action_names[action] for action in env.history)])


def _deserialize(game: Any, text: str) -> State:
    return game.deserialize_state(text)


class ObservationObserver:
    """The environment's observation as a tensor of named sections, and the view as a string."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self.tensor = np.zeros(observer.layout.size, np.float32)
        self.dict = {
            name: self.tensor[part.slice].reshape(part.shape or 1)
            for name, part in observer.layout.items()
        }

    def set_from(self, state: State, player: int) -> None:
        play = state.play
        self.tensor[:] = self._observer.observations(play.env.states, player)[0] if play else 0

    def string_from(self, state: State, player: int) -> str:
        return describe(state.play.env.states.view(player), player) if state.play else ""


class InformationStateObserver:
    """The information state. It has no tensor, since a game has no useful bound on its length."""

    def __init__(self) -> None:
        self.tensor, self.dict = None, dict[str, Any]()

    def set_from(self, state: State, player: int) -> None:
        """There is nothing to fill."""

    def string_from(self, state: State, player: int) -> str:
        return state.play.recall(player).text if state.play else ""

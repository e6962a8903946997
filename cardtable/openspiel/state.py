"""One game in progress, and what each player observes of it."""

import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pyspiel

from cardtable.compiler import Array
from cardtable.core.actions import check_action
from cardtable.core.observer import Observer
from cardtable.core.options import IntRange
from cardtable.envs.aec import CardEnv
from cardtable.envs.seat import Seat
from cardtable.openspiel.information_state import InformationState, Look, by_view, describe

SEED_BYTES = 8  # a chance node for each, the lowest first


class Play:
    """An environment from its deal on, or from when it was sampled, and what each seat recalls."""

    def __init__(self, env: CardEnv) -> None:
        self.env, self.start = env, env.states.copy()
        self.rewards = self.returns = self.owed = [0.0] * env.max_num_agents
        self.recalled: dict[int, InformationState] = {}  # made on demand, so rollouts are quick
        self.earlier: dict[int, Play] = {}  # by seat: the game that this one was sampled from

    def __deepcopy__(self, memo: Any) -> Self:
        twin = copy.copy(self)
        twin.env, twin.recalled = self.env.clone(), dict(self.recalled)
        return twin

    def step(self, action: int) -> None:
        """A seat is paid when it is next asked, since only then do OpenSpiel's learners look."""
        env = self.env
        env.step(action)
        self.rewards = list(env.rewards.values())
        if any(self.rewards) or any(self.owed):
            owed = np.add(self.owed, self.rewards)
            is_due = [bool(env.outcome) or agent == env.agent_selection for agent in env.rewards]
            paid = np.where(is_due, owed, 0)
            self.rewards, self.owed = paid.tolist(), (owed - paid).tolist()
            self.returns = (paid + self.returns).tolist()

    def recall(self, seat: int, look: Look) -> InformationState:
        known = self.recalled.get(seat) or InformationState.first(self.start, seat, look)
        self.recalled[seat] = known = known.after(self.env.history)
        return known

    def steps(self, seat: int, observer: Observer) -> tuple[list[Array], list[int]]:
        """A seat's first observation and that after each action; and the actions."""
        states, rewards = self.start.copy(), np.zeros((1, len(self.rewards)), np.float32)
        if seat in self.earlier:
            seen, actions = self.earlier[seat].steps(seat, observer)
        else:
            seen, actions = [observer.observations(states, seat)[0]], []
        for action in self.env.history:
            states.play([action], rewards)
            seen.append(observer.observations(states, seat)[0])
        return seen, [*actions, *self.env.history]


class State(pyspiel.State):
    """Chance picks one of the game's listed deals, or else the seed of `env.reset(seed)`."""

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
            raise RuntimeError("no game has been dealt: chance is still to choose")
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
        return list(enumerate(self.get_game().chances)) if self.play is None else []

    def legal_actions_mask(self, player: int | None = None) -> list[int]:
        """At a chance node, OpenSpiel's own would write the outcomes past a player's mask."""
        if player is None:
            return super().legal_actions_mask()
        if self.play is None and player != int(pyspiel.PlayerId.CHANCE):
            return [0] * self.num_distinct_actions()
        return super().legal_actions_mask(player)

    def information_state_tensor(self, *player: int, **named: int) -> list[float]:
        self.get_game().check_tensor()  # OpenSpiel's own would be empty
        return super().information_state_tensor(*player, **named)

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
        game = self.get_game()
        outcome = IntRange(0, len(game.chances) - 1)("a chance outcome", action)
        if game.decks:
            self._deal(0, {"deck": game.decks[outcome]})
            return
        self._seed += bytes([outcome])
        if len(self._seed) == SEED_BYTES:
            self._deal(int.from_bytes(self._seed, "little"))

    def _deal(self, seed: int, options: dict[str, Any] | None = None) -> None:
        rules = self.get_game().rules
        env = rules.game.env(**rules.__getstate__())
        env.reset(seed, options)
        self.play = Play(env)

    def _action_to_string(self, player: int, action: int) -> str:
        game = self.get_game()
        if player == int(pyspiel.PlayerId.CHANCE):
            return f"deal:{','.join(game.decks[action])}" if game.decks else f"seed:{action}"
        return game.rules.action_names[check_action(game.rules, action)]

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
        true, game = copy.deepcopy(self.play), self.get_game()
        play.rewards, play.returns, play.owed = true.rewards, true.returns, true.owed
        known = self.play.recall(player, game.look)
        play.recalled[player] = known._replace(states=play.start, played=0)
        if game.decks:
            play.earlier = {player: true}
        return State(game, play)

    def __str__(self) -> str:
        if self.play is None:
            return f"chance has chosen {list(self._seed)}"
        env = self.play.env
        origin = f"seed {env.game_seed}"
        if env.game_seed is None or self.get_game().decks:
            origin = describe(by_view(self.play.start, 0, reveal=True), 0)
        return "\n".join([origin, " ".join(env.action_names[action] for action in env.history)])


def _deserialize(game: Any, text: str) -> State:
    return game.deserialize_state(text)

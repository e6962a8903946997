"""A game under one choice of options, and how it is registered."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, ClassVar

import pyspiel

from cardtable.core.deals import list_deals
from cardtable.core.game import GameSpec, Rules
from cardtable.core.observer import Observer
from cardtable.core.players import MAX_PLAYERS, MIN_PLAYERS
from cardtable.core.registry import versions
from cardtable.envs.seat import Seat
from cardtable.openspiel.information_state import by_observation, by_view
from cardtable.openspiel.observers import InformationStateObserver, ObservationObserver
from cardtable.openspiel.parameters import to_options, to_parameters
from cardtable.openspiel.state import SEED_BYTES, Play, State

MAX_GAME_LENGTH = 10**9  # no useful bound is known: a turn can hold many questions
_SETTINGS = {"observation": "raw", "actions": "legal"}


class Game(pyspiel.Game):
    """Each game has a subclass, which OpenSpiel calls with the parameters."""

    spec: ClassVar[GameSpec]

    def __init__(self, parameters: dict[str, Any] | None = None) -> None:
        parameters = parameters or {}
        self.observer = Observer.of(self.spec.rules, to_options(self.spec, parameters))
        self.rules = rules = self.observer.rules
        self.decks, self.chances = _deals(rules)
        self.look = by_observation if self.decks else by_view
        by_wins = rules.reward == "win"
        info = pyspiel.GameInfo(
            num_distinct_actions=len(rules.action_names),
            max_chance_outcomes=len(self.chances),
            num_players=rules.num_players,
            min_utility=-1 / (rules.num_players - 1) if by_wins else -math.inf,
            max_utility=1.0 if by_wins else math.inf,
            utility_sum=0.0 if rules.is_zero_sum else None,
            max_game_length=rules.max_moves if self.decks else MAX_GAME_LENGTH,
        )
        # With its version and the contents of its files, so that its string stays this game.
        given = {name: value for name, value in to_parameters(rules).items() if name in parameters}
        super().__init__(_game_type(_name(self.spec.id), rules), info, parameters | given)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.rules, *map(self.observer.settings.get, _SETTINGS))

    def new_initial_state(self) -> State:
        return State(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1 if self.decks else SEED_BYTES

    def check_tensor(self) -> None:
        if not self.decks:
            raise ValueError(
                f"{self.spec.id} has no information-state tensor under these options, since its "
                "games have no useful bound on their length: use the observation tensor, or a "
                "game that lists its deals, such as cardtable_smallkaboo"
            )

    def information_state_tensor_shape(self) -> list[int]:
        self.check_tensor()
        return super().information_state_tensor_shape()

    def information_state_tensor_size(self) -> int:
        self.check_tensor()
        return super().information_state_tensor_size()

    def make_py_observer(self, kind: Any = None, params: Any = None) -> Any:
        if params or (isinstance(kind, dict) and kind):
            raise ValueError("an observer takes no parameters; give the game `observation`")
        if kind and not (
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            return None  # as OpenSpiel asks, for a kind that a game does not have
        recalls = kind and kind.perfect_recall
        return InformationStateObserver(self) if recalls else ObservationObserver(self)


def load_game(rules: Rules, observation: str = "raw", actions: str = "legal") -> Game:
    """The OpenSpiel game that has these rules."""
    settings = {"observation": observation, "actions": actions}
    game: Game = pyspiel.load_game(_name(rules.game.id), to_parameters(rules) | settings)
    return game


def sample_state(game: Game, seat: Seat, seed: int | None = None) -> State:
    """A state that `seat` cannot tell from its game, for an OpenSpiel bot to act in."""
    if seat.rules != game.rules:
        raise ValueError(f"the seat plays {seat.rules}, and the OpenSpiel game is {game.rules}")
    return State(game, Play(seat.sample_world(seed)))


def _name(game: str) -> str:
    return f"cardtable_{game.replace('-', '_')}"


def _deals(rules: Rules) -> tuple[Sequence[Sequence[str]], Sequence[float]]:
    """The listed decks and their chances; or else no decks, and the chances of a seed's byte."""
    try:
        return list_deals(rules)
    except ValueError:
        return (), [1 / 256] * 256


def _game_type(name: str, rules: Rules) -> Any:
    kinds, game = pyspiel.GameType, rules.game
    (seats,) = (f.metadata["admits"] for f in dataclasses.fields(rules) if f.name == "num_players")
    return kinds(
        short_name=name,
        long_name=f"{game.title} ({game.id})",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if rules.is_zero_sum else kinds.Utility.GENERAL_SUM,
        reward_model=(
            kinds.RewardModel.TERMINAL if rules.reward == "win" else kinds.RewardModel.REWARDS
        ),
        min_num_players=getattr(seats, "low", MIN_PLAYERS),
        max_num_players=getattr(seats, "high", None) or MAX_PLAYERS,
        provides_information_state_string=True,
        provides_information_state_tensor=bool(_deals(rules)[0]),
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=to_parameters(game.rules()) | _SETTINGS,
    )


def register(game: GameSpec) -> None:
    own = type(f"{game.id} for OpenSpiel", (Game,), {"spec": game})
    is_newest = versions(game.name)[0] == game.id
    for name in (game.id, game.name)[: 1 + is_newest]:
        pyspiel.register_game(_game_type(_name(name), game.rules()), own)

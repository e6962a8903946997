"""What OpenSpiel's tensors and strings hold."""

from typing import Any

import numpy as np

from cardtable.openspiel.information_state import describe
from cardtable.openspiel.state import State


class ObservationObserver:
    """The environment's observation as a tensor of named sections, and the view as a string."""

    def __init__(self, game: Any) -> None:
        self._observer, self._look = game.observer, game.look
        self.tensor = np.zeros(game.observer.layout.size, np.float32)
        self.dict = {
            name: self.tensor[part.slice].reshape(part.shape or 1)
            for name, part in game.observer.layout.items()
        }

    def set_from(self, state: State, player: int) -> None:
        play = state.play
        self.tensor[:] = self._observer.observations(play.env.states, player)[0] if play else 0

    def string_from(self, state: State, player: int) -> str:
        return describe(self._look(state.play.env.states, player), player) if state.play else ""


class InformationStateObserver:
    """Perfect recall. Only a game that lists its deals is short enough to have a tensor."""

    def __init__(self, game: Any) -> None:
        self._observer, self._look = game.observer, game.look
        self.tensor: Any = None
        self.dict: dict[str, Any] = {}
        if game.decks:
            rules, size = game.rules, game.observer.layout.size
            shapes = {
                "player": (rules.num_players,),
                "observation": (size,),
                "earlier": (rules.max_moves, size),  # the observation before each action
                "actions": (rules.max_moves, len(rules.action_names)),
            }
            ends = np.cumsum([np.prod(shape) for shape in shapes.values()])
            self.tensor = np.zeros(ends[-1], np.float32)
            for name, part in zip(shapes, np.split(self.tensor, ends[:-1]), strict=True):
                self.dict[name] = part.reshape(shapes[name])

    def set_from(self, state: State, player: int) -> None:
        if self.dict:
            self.tensor[:] = 0
            if state.play:
                seen, actions = state.play.steps(player, self._observer)
                self.dict["player"][player], self.dict["observation"][:] = 1, seen[-1]
                for move, action in enumerate(actions):
                    self.dict["earlier"][move], self.dict["actions"][move, action] = seen[move], 1

    def string_from(self, state: State, player: int) -> str:
        return state.play.recall(player, self._look).text if state.play else ""

"""One game of a `SingleAgentBatch`, as the vector interfaces let a user reach it."""

import dataclasses
from functools import cache, cached_property, partial
from typing import Any, Self

import numpy as np
from gymnasium import logger

from cardtable.actions import Success
from cardtable.compiler import Array
from cardtable.core.checks import deck_in
from cardtable.core.options import OneOf
from cardtable.envs.single_agent import SingleAgentBatch
from cardtable.envs.spaces import description
from cardtable.gym_ids import ENTRY_POINTS
from cardtable.pickling import Pickled

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 1}


class OverLearners(Pickled, rebuilds="learners rules action_names layout _rows _success"):
    """An environment that is a thin layer on a `SingleAgentBatch`."""

    def _adopt(self, learners: SingleAgentBatch) -> None:
        self.learners, self.rules = learners, learners.rules
        self.action_names, self.layout = self.rules.action_names, learners.observer.layout
        self._success = cache(partial(Success, env=description(learners.observer)))

    @cached_property
    def _rows(self) -> "Rows":
        return Rows(self)

    def as_data(self) -> dict[str, Any]:
        given = {row: vars(own).copy() for row, own in self._rows.items()}
        for attributes in given.values():
            del attributes["_vector"], attributes["_row"]
        return {"learners": self.learners, "rows": given}

    @classmethod
    def from_data(cls, learners: SingleAgentBatch, rows: dict[int, Any]) -> Self:
        env = cls.__new__(cls)
        env._adopt(learners)
        for row, attributes in rows.items():
            vars(env._rows.setdefault(row, Row(env, row))).update(attributes)
        return env

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        spec: Any = state.get("spec")
        if spec and spec.namespace == "cardtable":  # its entry points may have moved
            vars(self)["spec"] = dataclasses.replace(spec, **ENTRY_POINTS)


def check_render_mode(render_mode: str | None) -> str | None:
    return OneOf(None, *METADATA["render_modes"])("render_mode", render_mode)


def render_game(learners: SingleAgentBatch, row: int, render_mode: str | None) -> Any:
    """One game, as its learner knows it."""
    if render_mode is None:
        return logger.warn("render() does nothing, since the environment has no render_mode")
    game = learners.rules.game.env.resume(learners.states.select(row), 0)
    game.render_mode, game.render_view = render_mode, game.possible_agents[learners.seats[row]]
    return game.render()


class Row:
    """Stands in for a sub-environment. It has the vector's attributes until it is given its own."""

    def __init__(self, vector: Any, row: int) -> None:
        self._vector, self._row = vector, row

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name.startswith("step"):
            raise AttributeError("the games of a vector environment step together")
        vector = self._vector
        return getattr(vector, f"single_{name}", None) or getattr(vector, name)

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def has_wrapper_attr(self, name: str) -> bool:
        return hasattr(self, name)

    def set_wrapper_attr(self, name: str, value: Any) -> bool:
        setattr(self, name, value)
        return True

    def action_masks(self) -> Array:
        return self._vector.action_masks()[self._row]

    def render(self) -> Any:
        return render_game(self._vector.learners, self._row, self.render_mode)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        learners, row = self._vector.learners, self._row
        learners.reset([seed] * learners.size, deck_in(options), np.array([row]))
        return learners.observations()[row], {"seat": int(learners.seats[row])}


class Rows(dict[int, Row]):
    """Each is made when it is first asked for."""

    def __init__(self, vector: Any) -> None:
        self._vector = vector

    def __missing__(self, row: int) -> Row:
        row = range(self._vector.num_envs)[row]
        return self.setdefault(row, Row(self._vector, row))

"""What a user says of their network."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agents.policy import onnx, sb3, torch_module
from cardtable.core.files import PathLike
from cardtable.core.game import Rules
from cardtable.core.observer import SETTINGS
from cardtable.core.options import IntRange
from cardtable.core.text import short_repr


@dataclass(frozen=True, eq=False)
class Policy:
    """A bot made of `function(observations, masks)`, which returns a probability for each action.

    All three are arrays with a row for each game; a torch module is handed tensors. `observation`,
    `actions` and `memory` are the settings of the environment that it learnt in, and with its
    `rules` it refuses any that would change what its inputs mean. With `state_size`, it is
    `function(observations, masks, state)`, and returns the new state too; each seat of each game
    has its own, from zeros. Outside a tournament, a call may take `timeout` seconds.
    """

    function: Callable[..., Any]
    observation: str = ""
    actions: str = ""
    name: str | None = None
    memory: str = "perfect"
    state_size: int = 0
    timeout: float | None = 60.0
    rules: Rules | None = None

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise ValueError(f"a Policy needs a function, not {short_repr(self.function)}")
        if not (self.observation and self.actions):
            raise ValueError(
                "a Policy needs both observation= and actions=, as in the environment that it "
                'learnt in: unless you chose others, "float" and "sensible" for gymnasium.make, '
                'make_vec and sb3_env, and "raw" and "legal" for env, parallel_env and batch'
            )
        if not isinstance(self.rules, Rules | None):
            raise ValueError(f"rules must be a game's Rules, or None, not {short_repr(self.rules)}")
        object.__setattr__(self, "function", torch_module.for_play(self.function))
        for setting, admits in SETTINGS.items():
            admits(setting, getattr(self, setting))
        object.__setattr__(self, "state_size", IntRange(0)("state_size", self.state_size or 0))
        if not isinstance(self.name, str | None) or self.name == "":
            raise ValueError(f"name must be some text, or None, not {short_repr(self.name)}")
        timeout = self.timeout
        if timeout is not None and not (
            isinstance(timeout, numbers.Real) and 0 < timeout <= 86_400
        ):
            raise ValueError(
                f"timeout must be up to a day in seconds, or None, not {short_repr(timeout)}"
            )

    @property
    def __name__(self) -> str:
        """What results call it, as they do a class or a function."""
        own = getattr(self.function, "__name__", "")
        return self.name or (own if own.isidentifier() else "policy")

    @classmethod
    def from_sb3(cls, model: Any, deterministic: bool = True, **settings: Any) -> "Policy":
        """A copy of a MaskablePPO as it is now, with the settings of its latest environment.

        It takes its best choice, or with `deterministic=False` draws as it did in training.
        """
        return cls(sb3.MaskableActor(model, deterministic), **sb3.settings_of(model, settings))

    @classmethod
    def from_onnx(cls, path: PathLike, **settings: Any) -> "Policy":
        """An ONNX file, with the settings in its metadata. It needs the extra `onnx`."""
        try:
            network = onnx.OnnxNetwork(Path(path))
            return cls(network, **network.settings(settings))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None


def as_policy(bot: Any) -> Any:
    """A model of Stable-Baselines3 as a `Policy`. Any other bot stays as it is."""
    return Policy.from_sb3(bot) if sb3.is_model(bot) else bot

"""What a training run is."""

import dataclasses
import math
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardtable.core.game import Rules
from cardtable.core.options import IntRange
from cardtable.core.players import MAX_PLAYERS, MIN_PLAYERS
from cardtable.core.rng import check_seed

SELF = "self"  # as an opponent: the network's newest snapshot
PAST = "past"  # its older ones
ALL_TABLES = (2, 2, 2, 2, 2, 2, 2, 2, 3, 4, 4, 4, 4, 4, 6, 8)

# These may change when a run is taken up again.
_NOT_THE_RUN = ("out", "steps", "device", "threads", "checkpoints", "curve_games")


@dataclass(frozen=True)
class Training:
    rules: Rules
    out: Path
    steps: int = 10_000_000  # decisions of the learner
    tables: tuple[int, ...] = ()  # sizes, which share the games equally; if none, that of `rules`
    opponents: tuple[str, ...] = (SELF, PAST, *["heuristic"] * 3, "heuristic@plain")
    yardstick: str = "heuristic"  # the learning curve is the win rate against this
    start_from: str | None = None  # a weights file, or "ppo"
    teacher: str | None = None  # a bot to imitate first
    lessons: int = 300_000  # its decisions to learn from
    shaping: bool = False  # see `experiments.training.shaping`
    seed: int = 0
    games: int = 2048  # played side by side
    rollout: int = 16  # steps of each game between updates
    minibatch: int = 2048
    epochs: int = 1
    learning_rate: float = 3e-3  # at the start; both fall in a straight line to a twentieth
    entropy: float = 0.04
    gae_lambda: float = 0.8
    device: str = "cpu"
    threads: int = 1
    checkpoints: int = 20  # each is also a point of the curve, and a snapshot for the pool
    curve_games: int = 4000

    def __post_init__(self) -> None:
        object.__setattr__(self, "out", Path(self.out))
        object.__setattr__(self, "tables", tuple(self.tables) or (self.rules.num_players,))
        listed = [self.opponents] if isinstance(self.opponents, str) else self.opponents
        object.__setattr__(self, "opponents", tuple(map(str, listed)))
        check_seed(self.seed)
        for name in ("steps", "games", "rollout", "epochs", "threads", "checkpoints"):
            IntRange(1)(name, getattr(self, name))
        IntRange(1, 2_000_000)("lessons", self.lessons)  # all are held in memory, at 2.5 kB each
        IntRange(2)("minibatch", self.minibatch)
        IntRange(16)("curve_games", self.curve_games)
        IntRange(2, 2**21)("games times rollout", self.games * self.rollout)
        for players in self.tables:
            IntRange(MIN_PLAYERS, MAX_PLAYERS)("each of tables", players)
        for name in ("learning_rate", "entropy", "gae_lambda"):
            value = getattr(self, name)
            if not (math.isfinite(value) and 0 <= value <= 1):
                raise ValueError(f"{name} must be from 0 to 1, not {value!r}")

    def identity(self) -> dict[str, Any]:
        """The settings that make this the same run as another, as JSON values."""
        names = (field.name for field in dataclasses.fields(self))
        values = {name: getattr(self, name) for name in names if name not in _NOT_THE_RUN}
        options = values.pop("rules").options()
        del options["num_players"]
        return {**values, **options, "tables": [*self.tables], "opponents": [*self.opponents]}

    def command(self) -> str:
        """The command line that makes this run."""
        words = ["cardtable", "train", self.rules.game.short_id, "--out", self.out.name or "."]
        defaults = type(self.rules)(num_players=self.rules.num_players).options()
        for name, value in self.rules.options().items():
            if value != defaults[name]:
                words += ["--rule", f"{name}={'FILE' if isinstance(value, dict) else value}"]
        for field in dataclasses.fields(self)[2:]:
            value = getattr(self, field.name)
            if isinstance(value, bool):
                words += [f"--{field.name}"] * value
            elif value is not None:
                values = value if isinstance(value, tuple) else (value,)
                words += [f"--{field.name.replace('_', '-')}", *map(str, values)]
        return shlex.join(words)

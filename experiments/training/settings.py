"""What a training run is."""

import contextlib
import dataclasses
import numbers
import os
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from agents.description import describe
from agents.network.weights import ACTIONS
from agents.policy import Policy, as_policy
from cardtable.core.game import Rules
from cardtable.core.options import FLAG, IntRange, OneOf
from cardtable.core.players import MAX_PLAYERS, MIN_PLAYERS
from cardtable.core.rng import check_seed
from cardtable.core.text import short_repr
from experiments.games import parse_options

SELF = "self"  # as an opponent: the network's newest snapshot
PAST = "past"  # its older ones
ALL_TABLES = (2, 2, 2, 2, 2, 2, 2, 2, 3, 4, 4, 4, 4, 4, 6, 8)
MOST_TEST_GAMES = 10**8
CHECKPOINT = "checkpoint.safetensors"

# These may change when a run is taken up again.
_NOT_THE_RUN = ("out", "steps", "device", "threads", "checkpoints", "curve_games")
# By the number of players, where nobody may win. With no discount, a network learns to stall.
_DISCOUNTS = {3: 0.995, 4: 0.99, 5: 0.98, 6: 0.98, 7: 0.97, 8: 0.97}
_STORED_AS = {"eval_opponent": "yardstick", "demonstrations": "lessons"}
_FLAGS = {  # as CleanRL and Stable-Baselines3 spell them
    "games": "num_envs",
    "rollout": "n_steps",
    "minibatch": "batch_size",
    "entropy": "ent_coef",
    "value_weight": "vf_coef",
}
_SHARES = ("learning_rate", "entropy", "gae_lambda", "gamma", "average")
_BOTS = ("eval_opponent", "start_from", "teacher")
_ADMITS = {
    **dict.fromkeys(("steps", "games", "rollout", "epochs", "checkpoints"), IntRange(1)),
    "demonstrations": IntRange(1, 2_000_000),  # all are held in memory, at 2.5 kB each
    "minibatch": IntRange(2),
    "branches": IntRange(1, 16),
    "threads": IntRange(1, 1024),
    "curve_games": IntRange(16, MOST_TEST_GAMES),
}


class Table(NamedTuple):
    rules: Rules
    gamma: float


@dataclass(frozen=True)
class Training:
    """A bot is anything that `agents.load` takes. `experiments.training.resume` fills in a None."""

    rules: Rules
    out: Path
    steps: int = 10_000_000  # decisions of the learner
    tables: tuple[int | str, ...] = ()  # they share the games equally; if none, that of `rules`
    opponents: tuple[Any, ...] = (SELF, PAST, *["heuristic"] * 3, "heuristic@plain")
    eval_opponent: Any = "heuristic"  # the learning curve is the win rate against this bot
    start_from: str | None = None  # see `experiments.training.start`
    teacher: Any = None  # a bot to imitate first
    demonstrations: int = 300_000  # its decisions to learn from
    shaping: bool = False  # see `experiments.training.shaping`
    seed: int = 0
    games: int = 2048  # played side by side
    rollout: int = 16  # steps of each game between updates
    minibatch: int = 2048
    epochs: int = 1
    learning_rate: float | None = None  # at the start; both fall in a straight line to a twentieth
    entropy: float | None = None
    gae_lambda: float = 0.8
    device: str = "cpu"
    threads: int = 1
    checkpoints: int = 20  # each is also a point of the curve, and a snapshot for the pool
    curve_games: int = 4000
    actions: str = "sensible"  # or "legal": those that the network chooses among
    features: int | None = None  # their format version; None is the start's, or else the newest
    gamma: float | None = None  # the discount for each decision; None goes by the table
    average: float = 0.0  # the last share of the run, the mean of whose snapshots is the result
    branches: int = 1  # the most actions tried from one state; see `experiments.training.vine`
    value_weight: float = 0.5  # of the critic's loss
    same_bots: bool = False  # go on with a stored run, even if its bots now play otherwise

    def __post_init__(self) -> None:
        if not isinstance(self.rules, Rules):
            raise ValueError(f"rules must be a game's Rules, not {short_repr(self.rules)}")
        description = describe(self.rules.game)
        description.encoder()  # a game that has no features is refused before all else
        formats: list[Any] = [encoder.FORMAT_VERSION for encoder in description.encoders]
        entries = tuple(self.tables) or (self.rules.num_players,)
        gamma = None if self.gamma is None else _number("gamma", self.gamma)
        is_list = isinstance(self.opponents, Sequence) and not isinstance(self.opponents, str)
        shares = {name: value for name in _SHARES if (value := getattr(self, name)) is not None}
        clean = {
            **{
                name: admits(spelling(name), getattr(self, name))
                for name, admits in _ADMITS.items()
            },
            **{name: _number(name, value) for name, value in shares.items()},
            **{name: _spec(getattr(self, name)) for name in _BOTS},
            "value_weight": _number("value_weight", self.value_weight, most=100),
            "out": Path(self.out),
            "tables": tuple(_spelled(at, read_table(at, self.rules, gamma)) for at in entries),
            "opponents": tuple(map(_spec, self.opponents if is_list else [self.opponents])),
            "shaping": FLAG("shaping", self.shaping),
            "same_bots": FLAG("same_bots", self.same_bots),
            "seed": check_seed(self.seed),
            "device": str(self.device),
            "actions": ACTIONS("actions", self.actions),
            "features": OneOf(*formats, None)("features", self.features),
        }
        vars(self).update(clean)
        IntRange(2, 2**21)(
            f"{spelling('games')} times {spelling('rollout')}", self.games * self.rollout
        )
        if self.shaping and self.branches > 1:
            raise ValueError("shaping cannot go with branches, whose returns are not shaped")
        if not isinstance(self.start_from, str | None):
            raise ValueError(
                f"start_from must be a name or a path, not {short_repr(self.start_from)}"
            )

    def each_table(self) -> list[Table]:
        return [read_table(entry, self.rules, self.gamma) for entry in self.tables]

    def eval_tables(self) -> list[Rules]:
        """Where the learning curve is measured: at the two commonest sizes."""
        sizes = Counter(table.rules.num_players for table in self.each_table())
        return [self.rules.replace(num_players=size) for size, _ in sorted(sizes.most_common(2))]

    def identity(self) -> dict[str, Any]:
        """The settings that make this the same run as another, as JSON values."""
        options = self.rules.options()
        del options["num_players"]
        own = {name: value for name, value in self._flags().items() if name not in _NOT_THE_RUN}
        return {_STORED_AS.get(name, name): value for name, value in own.items()} | options

    def command(self) -> str:
        """The command line that makes this run."""
        words = ["cardtable", "train", self.rules.game.id, "--out", self.out.name or "."]
        words += ["--players", str(self.rules.num_players)]
        defaults = type(self.rules)(num_players=self.rules.num_players).options()
        for name, value in self.rules.options().items():
            if value != defaults[name]:
                words += ["--rule", f"{name}={'FILE' if isinstance(value, dict) else value}"]
        for name, value in self._flags().items():
            if isinstance(value, bool):
                words += [flag(name)] * value
            elif value is not None:
                words += [flag(name), *map(str, value if isinstance(value, list) else [value])]
        return shlex.join(words)

    def _flags(self) -> dict[str, Any]:
        """Those that make the network, as JSON values."""
        values = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)[2:]}
        del values["same_bots"]
        return values | {
            "tables": list(self.tables),
            "opponents": list(map(name_of, self.opponents)),
            "eval_opponent": name_of(self.eval_opponent),
            "teacher": None if self.teacher is None else name_of(self.teacher),
        }


def flag(name: str) -> str:
    """Of a field of `Training`."""
    return f"--{_FLAGS.get(name, name).replace('_', '-')}"


def spelling(name: str) -> str:
    """How an error names a field, or its key in a checkpoint."""
    name = next((field for field, key in _STORED_AS.items() if key == name), name)
    return f"{name} ({flag(name)})" if name in _FLAGS else name


def name_of(bot: Any) -> str:
    """What a run calls a bot. It is the same in every process, as an object's repr is not."""
    for name in (bot, getattr(bot, "name", None)):
        if isinstance(name, str):
            return name
    source = bot.function if isinstance(bot, Policy) else bot
    source = source if hasattr(source, "__qualname__") else type(source)
    return f"{source.__module__}:{source.__qualname__}"


def _spec(bot: Any) -> Any:
    return os.fspath(bot) if isinstance(bot, os.PathLike) else as_policy(bot)


def all_tables(rules: Rules) -> tuple[int, ...]:
    """`ALL_TABLES`, or for rules that cannot seat them all, their own size."""
    try:
        return tuple(rules.replace(num_players=size).num_players for size in ALL_TABLES)
    except ValueError:
        return (rules.num_players,)


def read_table(entry: int | str, rules: Rules, gamma: float | None) -> Table:
    """From `4`, or `4,pairs=true,gamma=0.99`. What it does not name is as given here."""
    size, *changes = entry.split(",") if isinstance(entry, str) else [""]
    is_number = size.strip().isdecimal() and len(size) < 20
    players = IntRange(MIN_PLAYERS, MAX_PLAYERS)(
        "each of tables", int(size) if is_number else size or entry
    )
    try:
        options = parse_options(changes)
        if "num_players" in options:
            raise ValueError("its size comes first, with no name")
        discount = options.pop("gamma", gamma)
        table = rules.replace(num_players=players, **options)
        if discount is None:
            return Table(table, 1.0 if table.is_zero_sum else _DISCOUNTS.get(players, 1.0))
        with contextlib.suppress(ValueError, TypeError):
            discount = float(discount)
        return Table(table, _number("gamma", discount))
    except ValueError as error:
        raise ValueError(f"the table {short_repr(entry)}: {error}") from None


def _spelled(entry: int | str, table: Table) -> int | str:
    """As a run stores it: a bare size is a number."""
    return entry if isinstance(entry, str) and "," in entry else table.rules.num_players


def _number(name: str, value: Any, most: int = 1) -> float:
    if not (isinstance(value, numbers.Real) and 0 <= float(value) <= most):
        raise ValueError(f"{spelling(name)} must be from 0 to {most}, not {short_repr(value)}")
    return float(value)

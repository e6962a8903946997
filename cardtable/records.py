"""A game as a small JSON file: its options, its seed and the names of its actions."""

import dataclasses
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardtable.core.files import PathLike, atomic_write
from cardtable.core.game import GameSpec, Rules
from cardtable.core.options import IntRange, OneOf
from cardtable.core.registry import find, versions
from cardtable.core.rng import check_seed
from cardtable.core.text import short_repr

FORMAT = "cardtable-record"
FORMAT_VERSION = 1
MAX_BYTES = 16_000_000
MAX_NAME = 200
_TOO_LARGE = f"a record may have at most {MAX_BYTES // 1_000_000} MB"


@dataclass(frozen=True)
class GameRecord:
    """All that it takes to play a game again, up to its end or to where it was left."""

    rules: Rules
    seed: int
    actions: tuple[str, ...]  # of `rules.action_names`
    deck: tuple[str, ...] | None = None  # the order of a stacked deck
    players: tuple[str, ...] | None = None  # a name for each seat
    # By step: all that a language model replied when asked. After a forfeit it has one step more.
    replies: Mapping[int, tuple[str, ...]] = dataclasses.field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", check_seed(self.seed))
        object.__setattr__(self, "actions", _texts("actions", self.actions))
        if self.deck is not None:
            object.__setattr__(self, "deck", _texts("deck", self.deck))
        if self.players is not None:
            object.__setattr__(self, "players", check_names(self.players, self.rules))
        step = IntRange(1, len(self.actions) + 1)
        replies = {
            step("the step of a reply", at): _texts("the replies of a step", texts)
            for at, texts in self.replies.items()
        }
        object.__setattr__(self, "replies", replies)

    def positions(self, **env_options: Any) -> Iterator[Any]:
        """One `CardEnv`, yielded after the deal and again after each action."""
        env = self.rules.game.env(**self.rules.options(), **env_options)
        env.reset(seed=self.seed, options={"deck": self.deck})
        yield env
        numbers = {name: number for number, name in enumerate(env.action_names)}
        for step, name in enumerate(self.actions, start=1):
            try:
                if env.outcome is not None:
                    raise ValueError(f"{short_repr(name)} comes after the end of the game")
                if name not in numbers:
                    raise ValueError(f"{short_repr(name)} is not an action of these rules")
                env.step(numbers[name])
            except ValueError as error:
                raise ValueError(f"step {step} does not replay: {error}") from None
            yield env

    def replay(self, **env_options: Any) -> Any:
        """An environment at the record's last position. An unfinished game can go on from it."""
        positions = self.positions(**env_options)
        env = next(positions)
        for _ in positions:
            pass
        return env

    def to_json(self) -> str:
        fields = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "game": self.rules.game.name,
            "game_version": self.rules.game.version,
            "options": self.rules.options(),
            "seed": str(self.seed),  # as a number, JavaScript would round it
            "deck": self.deck,
            "players": self.players,
            "actions": self.actions,
            **({"replies": self.replies} if self.replies else {}),
        }
        lines = (f'  "{name}": {json.dumps(value)}' for name, value in fields.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def save(self, path: PathLike) -> None:
        """Writes the file whole, or not at all."""
        text = self.to_json()
        if len(text) > MAX_BYTES:
            raise ValueError(f"{path}: this game is too long to save: {_TOO_LARGE}")
        atomic_write(path, text)


def load(path: PathLike, game: str | None = None) -> GameRecord:
    """Reads a record, and checks that it replays. With `game`, no other is admitted."""
    with Path(path).open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    try:
        record = _parse(content, game)
        record.replay()
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return record


def check_names(names: Any, rules: Rules) -> tuple[str, ...]:
    checked = _texts("players", names)
    if len(checked) != rules.num_players or not all(0 < len(name) <= MAX_NAME for name in checked):
        raise ValueError(
            f"players must be {rules.num_players} names of 1 to {MAX_NAME} characters, "
            f"not {short_repr(names)}"
        )
    return checked


def _parse(content: bytes, wanted: str | None) -> GameRecord:
    fields = _read_json(content)
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise ValueError(f'it is not a record of a game: it lacks "format": "{FORMAT}"')
    version = _field(fields, "format_version", int)
    if version != FORMAT_VERSION:
        raise ValueError(
            f"its format has version {short_repr(version)}, "
            f"and this cardtable reads version {FORMAT_VERSION}"
            + (": upgrade cardtable" if version > FORMAT_VERSION else "")
        )
    game = _game(_field(fields, "game", str), _field(fields, "game_version", int), wanted)
    seed = _field(fields, "seed", str)
    if not re.fullmatch("[0-9]{1,20}", seed):
        raise ValueError(f"seed must be the digits of a whole number, not {short_repr(seed)}")
    return GameRecord(
        rules=_rules(game, _field(fields, "options", dict)),
        seed=int(seed),
        actions=_field(fields, "actions", list),
        deck=fields.get("deck"),
        players=fields.get("players"),
        replies=_by_step(_field(fields, "replies", dict)) if "replies" in fields else {},
    )


def _by_step(replies: dict[str, Any]) -> dict[Any, Any]:
    """JSON has only strings for keys."""
    return {int(at) if re.fullmatch("[0-9]{1,9}", at) else at: replies[at] for at in replies}


def _read_json(content: bytes) -> Any:
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is too large: {_TOO_LARGE}")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is cut short, or is not JSON ({error})") from None


def _game(name: str, version: int, wanted: str | None) -> GameSpec:
    game_id = f"{name}-v{version}"
    if wanted is not None and wanted not in (name, game_id):
        raise ValueError(f"it is a record of {short_repr(game_id)}, not of {short_repr(wanted)}")
    if (known := versions(name)) and game_id not in known:
        raise ValueError(
            f"it is a record of {game_id:.80}, and this cardtable has {', '.join(known)}"
        )
    return find(game_id if known else name)


def _rules(game: GameSpec, options: dict[str, Any]) -> Rules:
    fields = {field.name: field for field in dataclasses.fields(game.rules)}
    for name, value in options.items():
        if name not in fields:
            raise ValueError(f"{game.title} has no option {short_repr(name)}")
        # An option that does not keep text as text may take it for a path, and open that.
        is_choice = isinstance(fields[name].metadata["admits"], OneOf)
        if isinstance(value, str) and not (is_choice or fields[name].type in (str, str | None)):
            raise ValueError(
                f"the option {name} is the text {short_repr(value)}; "
                "a record holds numbers as numbers, and files by their contents"
            )
    return game.rules(**options)


def _field(fields: dict[str, Any], name: str, kind: type) -> Any:
    if name not in fields:
        raise ValueError(f'it lacks "{name}"')
    if type(fields[name]) is not kind:
        wanted = {int: "a whole number", str: "a string", list: "a list", dict: "an object"}[kind]
        raise ValueError(f"{name} must be {wanted}, not {short_repr(fields[name])}")
    return fields[name]


def _texts(name: str, values: Any) -> tuple[str, ...]:
    if not isinstance(values, list | tuple) or not all(isinstance(text, str) for text in values):
        raise ValueError(f"{name} must be a list of strings, not {short_repr(values)}")
    return tuple(values)

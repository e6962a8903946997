"""The games by id, such as `kaboo-v0`. A bare name means the newest version.

A package names its games in the entry-point group `cardtable.games`. Each entry is a module that
registers the game as it is imported.
"""

import dataclasses
import functools
import importlib
import importlib.metadata
import re
import warnings
from collections import Counter
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from cardtable import gym_ids
from cardtable.core.engine import Engine
from cardtable.core.fields import dtype_of
from cardtable.core.game import GameSpec
from cardtable.core.state import Setup, State
from cardtable.core.text import short_repr

ENTRY_POINTS = "cardtable.games"
MAX_STATE_BYTES = 65_536  # compiled code copies states to its stack
_INT8 = np.iinfo(np.int8)
_VERSIONED = re.compile(r".+-v\d+")


GAMES: dict[str, GameSpec] = {}
_listeners: list[Callable[[GameSpec], None]] = []


def versions(name: str) -> list[str]:
    """The ids that a name may mean, the newest first: all of a bare name's, or just the one."""
    ids = (known for known in game_ids() if name in (known, known.rpartition("-v")[0]))
    return sorted(ids, key=lambda known: -int(known.rpartition("-v")[2]))


def find(name: str) -> GameSpec:
    """The game with this id or bare name, which is imported if need be."""
    wanted = next(iter(versions(name)), "")
    if wanted not in GAMES and wanted in _installed():
        module = _load(wanted)
        if wanted not in GAMES:
            raise ValueError(f"game {wanted}: its entry point, {module}, does not register it")
    if wanted not in GAMES:
        raise ValueError(f"there is no game {short_repr(name)}; there are {', '.join(game_ids())}")
    return GAMES[wanted]


def restore_rules(game: str, options: dict[str, Any]) -> Any:
    return find(game).rules(**options)


def game_ids() -> list[str]:
    """Of the games that are registered or installed. It imports none."""
    return sorted({*GAMES, *_installed()})


def for_every_game(listener: Callable[[GameSpec], None]) -> None:
    """Calls `listener` with each installed game now, and with any that registers later."""
    _listeners.append(listener)
    for game in list(GAMES.values()):
        listener(game)
    import_installed()


def import_installed() -> None:
    for game_id in _installed():
        try:
            _load(game_id)
        except ValueError as error:  # one broken package must not stop the others' users
            warnings.warn(str(error), stacklevel=2)


def add(game: GameSpec) -> None:
    """Checks what compiled code will assume of a game, and lists it."""
    _check_id(game)
    _check_engine(game)
    for own, base in (game.rules, "BaseRules"), (game.env, "CardEnv"):
        if not isinstance(own, type) or own.__module__.partition(".")[0] == "cardtable":
            raise ValueError(f"{game.id} needs a subclass of {base}, not {short_repr(own)}")
    game.rules.game = game.env.game = game
    _check_rules(game)
    GAMES[game.id] = game
    gym_ids.register(game.id, game.title)
    for listener in _listeners:
        listener(game)


def _check_id(game: GameSpec) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*-v\d+", game.id):
        raise ValueError(
            f"{short_repr(game.id)} is no id of a game: the name must be lower-case letters, "
            "digits and _, and the version a whole number"
        )
    for other in GAMES.values():
        if other.id == game.id:
            if str(other.rules) != str(game.rules):  # or else its module was reloaded
                raise ValueError(
                    f"{game.id} is taken by {other.rules.__module__}: change the name or version"
                )
        elif other.rules is game.rules or other.env is game.env:
            raise ValueError(f"{game.id} needs a Rules and a CardEnv apart from {other.id}'s")
        elif other.name != game.name and _letters(other.title) == _letters(game.title):
            raise ValueError(f"{game.id} has the title of {other.id}, and Gymnasium goes by titles")


def _letters(title: str) -> str:
    return re.sub(r"\W", "", title).lower()


def _check_engine(game: GameSpec) -> None:
    engine: Any = game.engine
    if not isinstance(engine, ModuleType):
        raise ValueError(f"the engine of {game.id} must be a module, not {short_repr(engine)}")
    needed = [*Engine.__annotations__, *(name for name in vars(Engine) if name[0] != "_")]
    if missing := [name for name in needed if not hasattr(engine, name)]:
        raise ValueError(f"the engine of {game.id} lacks {', '.join(missing)}")
    for name, base in (("STATE", State), ("SETUP", Setup)):
        dtype, common = getattr(engine, name), dtype_of(base).descr
        own = dtype.descr if isinstance(dtype, np.dtype) else []
        if any(field not in own for field in common if field[0]):
            raise ValueError(
                f"the {name} of {game.id} must be the dtype_of a subclass of Base{base.__name__}"
            )
    if (size := engine.STATE.itemsize) > MAX_STATE_BYTES:
        raise ValueError(
            f"{game.id} has {size:,} bytes in its state, and the limit is {MAX_STATE_BYTES:,}"
        )
    if not 2 <= len(game.endings) <= _INT8.max + 1 or game.endings[0]:
        raise ValueError(f'the endings of {game.id} must be "" and then 1 to {_INT8.max} names')


def _check_rules(game: GameSpec) -> None:
    """Under the default options. `setup` checks the sizes again for any others."""
    for base in game.rules.__mro__:
        declared = vars(base)
        forgot = any(isinstance(value, dataclasses.Field) for value in declared.values())
        if forgot or getattr(declared.get("__dataclass_params__"), "init", False):
            raise ValueError(f"the Rules of {game.id} need @dataclass(frozen=True, init=False)")
    rules = game.rules()
    if twice := [name for name, count in Counter(rules.action_names).items() if count > 1]:
        raise ValueError(f"{game.id} has two actions named {short_repr(twice[0])}")
    setup = game.engine.SETUP
    offsets = setup["at"].names or () if "at" in (setup.names or ()) else ()
    for name, section in rules.layout.items():
        if name not in offsets:
            raise ValueError(f"the Setup of {game.id} lacks at.{name}, that section's offset")
        if not _INT8.min <= section.low <= section.high <= _INT8.max:
            raise ValueError(
                f"{game.id} has a section {name} from {section.low} to {section.high}, "
                f"and an entry goes from {_INT8.min} to {_INT8.max}"
            )
    _ = rules.setup


@functools.cache
def _installed() -> dict[str, set[str]]:
    """The modules that claim each id."""
    modules: dict[str, set[str]] = {}
    for entry in importlib.metadata.entry_points(group=ENTRY_POINTS):
        game_id = entry.name if _VERSIONED.fullmatch(entry.name) else f"{entry.name}-v0"
        modules.setdefault(game_id, set()).add(entry.module)
    return modules


def _load(game_id: str) -> str:
    module, *rivals = sorted(_installed()[game_id])
    if rivals:
        raise ValueError(f"game {game_id}: both {module} and {rivals[0]} claim it; uninstall one")
    try:
        importlib.import_module(module)
    except Exception as error:
        raise ValueError(
            f"game {game_id}: importing {module} failed with {type(error).__name__}: {error}"
        ) from error
    return module

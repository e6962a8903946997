"""The games by id, such as `kaboo-v0`. A bare name means `-v0` for ever.

A package names its games in the entry-point group `cardtable.games`. Each entry is a module that
registers the game as it is imported.
"""

import functools
import importlib
import importlib.metadata
import re
import warnings
from collections.abc import Callable

from cardtable.core.engine import Engine
from cardtable.core.fields import dtype_of
from cardtable.core.game import GameSpec
from cardtable.core.state import Setup, State
from cardtable.core.text import shown

ENTRY_POINTS = "cardtable.games"
_VERSIONED = re.compile(r".+-v\d+")


class _Games(dict[str, GameSpec]):
    def __missing__(self, name: str) -> GameSpec:
        if name == full_id(name):
            raise KeyError(name)
        return self[full_id(name)]


GAMES = _Games()
_listeners: list[Callable[[GameSpec], None]] = []


def full_id(name: str) -> str:
    return name if _VERSIONED.fullmatch(name) else f"{name}-v0"


def find(name: str) -> GameSpec:
    """The game with this id or bare name, which is imported if need be."""
    wanted = full_id(name) if isinstance(name, str) else ""
    if wanted not in GAMES and wanted in _installed():
        _load(wanted)
    if wanted not in GAMES:
        raise ValueError(f"there is no game {shown(name)}; there are {', '.join(game_ids())}")
    return GAMES[wanted]


def game_ids() -> list[str]:
    """Of the games that are registered or installed. It imports none."""
    return sorted({*GAMES, *_installed()})


def for_every_game(listener: Callable[[GameSpec], None]) -> None:
    """Calls `listener` with each installed game now, and with any that registers later."""
    _listeners.append(listener)
    for game in list(GAMES.values()):
        listener(game)
    for game_id in _installed():
        try:
            _load(game_id)
        except ValueError as error:  # one broken package must not stop the others' users
            warnings.warn(str(error), stacklevel=2)


def add(game: GameSpec) -> None:
    """Checks what compiled code will assume of a game, and lists it."""
    _check_id(game)
    _check_engine(game)
    game.rules.game = game
    _ = game.rules().setup  # checks the limits, as it does again for any other options
    GAMES[game.id] = game
    for listener in _listeners:
        listener(game)


def _check_id(game: GameSpec) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*-v\d+", game.id):
        raise ValueError(
            f"{shown(game.id)} is no id of a game: the name must be lower-case letters, digits "
            "and _, and the version a whole number"
        )
    for other in GAMES.values():
        is_reloaded = str(other.rules) == str(game.rules)
        if other.id == game.id and not is_reloaded:
            raise ValueError(f"{game.id} is taken by {other.rules.__module__}: raise the version")
        if other.id != game.id and (other.rules is game.rules or other.env is game.env):
            raise ValueError(f"{game.id} needs its own subclasses of what {other.id} uses")


def _check_engine(game: GameSpec) -> None:
    needed = [*Engine.__annotations__, *(name for name in vars(Engine) if name[0] != "_")]
    if missing := [name for name in needed if not hasattr(game.engine, name)]:
        raise ValueError(f"the engine of {game.id} lacks {', '.join(missing)}")
    for dtype, base in ((game.engine.STATE, State), (game.engine.SETUP, Setup)):
        common, own = dtype_of(base).descr, dtype.descr
        if any(field not in own for field in common if field[0]):
            raise ValueError(f"the {base.__name__} of {game.id} must extend that of cardtable")
    if len(game.endings) < 2 or game.endings[0]:
        raise ValueError(f'the endings of {game.id} must be "" and then a name for each ending')


@functools.cache
def _installed() -> dict[str, str]:
    found = importlib.metadata.entry_points(group=ENTRY_POINTS)
    return {full_id(entry.name): entry.module for entry in found}


def _load(game_id: str) -> None:
    module = _installed()[game_id]
    try:
        importlib.import_module(module)
    except Exception as error:
        raise ValueError(f"game {game_id}: importing {module} failed with {error!r}") from error

"""The games that the commands know."""

from collections.abc import Iterable, Mapping
from typing import Any

import kabooenv
import kungfoodenv
from cardtable.core.game import Rules
from cardtable.core.registry import find
from cardtable.core.text import short_repr

# Those of the benchmark and the demo. Any registered or installed game can be played.
NAMES = (kabooenv.GAME.name, kungfoodenv.GAME.name)

_WORDS = {"true": True, "false": False, "none": None}


def rules_for(game: str, options: Mapping[str, Any]) -> Rules:
    return find(game).rules(**options)


def parse_options(settings: Iterable[str]) -> dict[str, Any]:
    """From `NAME=VALUE`s. An error's message lacks its subject, which is the caller's to give."""
    options: dict[str, Any] = {}
    for name, value in map(_parse_option, settings):
        if options.setdefault(name, value) != value:
            raise ValueError(f"gives {short_repr(name)} two values")
    return options


def _parse_option(setting: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in setting.partition("="))
    if not equals:
        raise ValueError(f"takes NAME=VALUE, not {short_repr(setting)}")
    try:
        return name, int(text)
    except ValueError:
        return name, _WORDS.get(text.lower(), text)

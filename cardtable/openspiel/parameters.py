"""The options of the rules as OpenSpiel's parameters, which have one type each and no None."""

import contextlib
import dataclasses
import functools
import json
import re
import urllib.parse
from typing import Any

from cardtable.core.game import GameSpec, Rules
from cardtable.core.options import IntRange

_JSON = "json:"  # marks a parameter that is no plain value, such as the contents of a deck
_MISREAD = re.compile(r"[-+.\d]+|[Tt]rue|[Ff]alse|.*[,=()].*")  # text that a game's string changes


@functools.cache
def _nones(game: GameSpec) -> dict[str, int | str]:
    """What stands for None in each option that admits it: one below its range, or ""."""
    nones: dict[str, int | str] = {}
    for field in dataclasses.fields(game.rules):
        admits = field.metadata["admits"]
        if isinstance(admits, IntRange) and admits.or_none:
            nones[field.name] = admits.low - 1
        else:
            with contextlib.suppress(ValueError):
                admits(field.name, None)
                nones[field.name] = ""
    return nones


def to_parameters(rules: Rules) -> dict[str, Any]:
    def parameter(name: str, value: Any) -> Any:
        if isinstance(value, int | float) or (type(value) is str and not _MISREAD.fullmatch(value)):
            return value
        if value is None and name in _nones(rules.game):
            return _nones(rules.game)[name]
        return _JSON + urllib.parse.quote(json.dumps(value))  # a game's string has no quotes

    return {name: parameter(name, value) for name, value in rules.options().items()}


def to_options(game: GameSpec, parameters: dict[str, Any]) -> dict[str, Any]:
    def option(name: str, value: Any) -> Any:
        if isinstance(value, str) and value.startswith(_JSON):
            return json.loads(urllib.parse.unquote(value.removeprefix(_JSON)))
        return None if value == _nones(game).get(name) else value

    return {name: option(name, value) for name, value in parameters.items()}

"""The games that the commands know."""

from collections.abc import Mapping
from typing import Any

import kabooenv
import kungfoodenv
from cardtable.core.game import Rules
from cardtable.core.registry import find

# Those of the demo and the benchmark. Any registered or installed game can be played.
NAMES = (kabooenv.GAME.name, kungfoodenv.GAME.name)


def rules_for(game: str, options: Mapping[str, Any]) -> Rules:
    return find(game).rules(**options)

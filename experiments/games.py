"""The games that the commands know."""

from collections.abc import Mapping
from typing import Any

import kabooenv
import kungfoodenv
from cardtable.core.game import Rules
from cardtable.core.registry import find

# Those of the benchmark. Any registered or installed game can be played.
NAMES = (kabooenv.GAME.name, kungfoodenv.GAME.name)
# The newest version of each, as the demo shows them.
NEWEST = (kabooenv.GAME.short_id, kungfoodenv.kungfood_v1.GAME.short_id)


def rules_for(game: str, options: Mapping[str, Any]) -> Rules:
    return find(game).rules(**options)

"""The games that the commands know."""

from collections.abc import Mapping
from typing import Any

import kabooenv
import kungfoodenv
from cardtable.game import find
from cardtable.options import Rules

NAMES = (kabooenv.GAME.name, kungfoodenv.GAME.name)


def rules_for(game: str, options: Mapping[str, Any]) -> Rules:
    return find(game).rules(**options)

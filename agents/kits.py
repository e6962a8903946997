"""What the bots need to know of each game is in a package named after it."""

import importlib
from typing import Any

from cardtable.options import Rules


def part(rules: Rules, name: str) -> Any:
    """One module of that package, such as `heuristic`."""
    return importlib.import_module(f"agents.{rules.game.name}.{name}")

"""The tables that a run trains at. Each is spelled `4`, or `4,pairs=true,gamma=0.99`."""

import contextlib
import numbers
from typing import Any, NamedTuple

from cardtable.core.game import Rules
from cardtable.core.options import IntRange
from cardtable.core.players import MAX_PLAYERS, MIN_PLAYERS
from cardtable.core.text import short_repr
from experiments.games import parse_options

_SIZE = IntRange(MIN_PLAYERS, MAX_PLAYERS)


class Table(NamedTuple):
    rules: Rules
    gamma: float


def read_table(entry: int | str, rules: Rules, gamma: float) -> Table:
    """What the entry does not name is as in `rules` and `gamma`."""
    size, *changes = entry.split(",") if isinstance(entry, str) else [""]
    is_number = size.strip().isdecimal() and len(size) < 20
    players = _SIZE("each of tables", int(size) if is_number else size or entry)
    try:
        options = parse_options(changes)
        if "num_players" in options:
            raise ValueError("its size comes first, with no name")
        discount = options.pop("gamma", gamma)
        with contextlib.suppress(ValueError, TypeError):
            discount = float(discount)
        return Table(rules.replace(num_players=players, **options), number("gamma", discount))
    except ValueError as error:
        raise ValueError(f"the table {short_repr(entry)}: {error}") from None


def spelled(entry: int | str, table: Table) -> int | str:
    """As a run stores it: a bare size is a number."""
    return entry if isinstance(entry, str) and "," in entry else table.rules.num_players


def number(name: str, value: Any, most: int = 1) -> float:
    if not (isinstance(value, numbers.Real) and 0 <= float(value) <= most):
        raise ValueError(f"{name} must be from 0 to {most}, not {short_repr(value)}")
    return float(value)

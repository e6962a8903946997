"""What a network of any kind needs of the rules that it plays."""

from collections.abc import Iterable, Mapping
from typing import Any

from agents.description import describe
from cardtable.core.game import Rules
from cardtable.core.text import short_repr


def option_values(tables: Iterable[Rules]) -> dict[str, list[Any]]:
    """The values that each option has at these tables."""
    values: dict[str, list[Any]] = {}
    for rules in tables:
        for name, value in rules.options().items():
            if value not in values.setdefault(name, []):
                values[name].append(value)
    return values


def misfit(
    game: str, trained: Mapping[str, list[Any]], rules: Rules, also: Iterable[str] = ()
) -> str | None:
    """Why a network that met these values of `game`'s options cannot play `rules`, if it cannot.

    It needs the options that change what its inputs mean, and those in `also`.
    """
    if game != rules.game.id:
        return f"is for {game:.80}, not for {rules.game.id}"
    wanted, defaults = rules.options(), type(rules)().options()
    learnt = (name for encoder in describe(rules.game).encoders for name in encoder.LEARNT_OPTIONS)
    for name in (*learnt, *also):
        values = trained.get(name, [defaults[name]])  # a file lacks the options that came after it
        if wanted[name] not in values:
            if any(isinstance(value, dict) for value in (*values, wanted[name])):
                return f"was trained with another {name}"
            spelled = " or ".join(map(short_repr, values[:8]))
            return f"was trained with {name}={spelled}, not {short_repr(wanted[name])}"
    return None

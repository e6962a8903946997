"""What an option admits. Each check returns the clean value, or raises a `ValueError`."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardtable.core.text import short_repr


@dataclass(frozen=True)
class IntRange:
    """Admits a whole number in a range."""

    low: int
    high: int | None = None
    or_none: bool = False

    def __str__(self) -> str:
        span = (
            f"of {self.low:,} or more"
            if self.high is None
            else f"from {self.low:,} to {self.high:,}"
        )
        return f"a whole number {span}" + (", or None" if self.or_none else "")

    def __call__(self, name: str, value: Any) -> Any:
        if value is None and self.or_none:
            return None
        whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
        if whole and value >= self.low and (self.high is None or value <= self.high):
            return int(value)
        raise ValueError(f"{name} must be {self}, not {short_repr(value)}")


class OneOf:
    """Admits one of a few words, or True and False."""

    def __init__(self, *choices: str | bool | None) -> None:
        self.choices = choices

    def __str__(self) -> str:
        *first, last = map(repr, self.choices)
        return f"{', '.join(first)} or {last}" if first else last

    def __call__(self, name: str, value: Any) -> Any:
        plain = value.item() if isinstance(value, np.generic) else value
        if any(type(plain) is type(choice) and plain == choice for choice in self.choices):
            return plain
        raise ValueError(f"{name} must be {self}, not {short_repr(value)}")


FLAG = OneOf(False, True)


def option(default: Any, admits: Any, meaning: str) -> Any:
    """A field of a game's `Rules`. `admits(name, value)` returns the clean value, or raises."""
    return dataclasses.field(default=default, metadata={"admits": admits, "meaning": meaning})

"""What a game supplies for observations other than its raw one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from cardtable.compiler import Array, Record
from cardtable.layout import Layout, SectionSpec


@dataclass(frozen=True)
class Encoding:
    """One way to write an observation. A game lists each under its (`observation`, `memory`)."""

    # With a compiled `observe(state, setup, seat, reveal, out, *arguments)`, which writes over
    # zeros. Under a `memory`, the game's notes come before the arguments.
    module: Any
    sections: Callable[[Record], Sequence[SectionSpec]]  # of a setup, like `arguments`
    # Clears, in masks of ones, the entries of these observations that stand for hidden cards.
    hide: Callable[[Layout, Array, Array], None]
    arguments: Callable[[Record], tuple[Any, ...]] = lambda setup: ()
    writes_all: bool = False  # whether `observe` writes its zeros too, and so needs none

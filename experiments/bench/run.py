"""One run of the benchmark: the machine, and then a table or two for each section."""

import contextlib
import os
import pkgutil
import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from cardtable.compiler.settings import processor_features
from cardtable.core.extras import MissingExtraError
from cardtable.core.options import IntRange, OneOf
from experiments.bench import speed
from experiments.terminal import console

# Each but the first is a function that yields rows of what was measured, and the figure.
SECTIONS = {
    "speed": "",
    "start": "costs:start_up",
    "memory": "costs:memory",
    "text": "text:rows",
    "review": "review:rows",
    "rating": "rating:rows",
    "exact": "exact:rows",
}


@dataclass(frozen=True)
class Bench:
    sections: Sequence[str] = ()  # by default `speed`
    turns: int = 9
    seconds: float = 0.25  # of each contender in each turn
    full: bool = False  # every section, which takes a quarter of an hour

    def __post_init__(self) -> None:
        for section in self.sections:
            OneOf(*SECTIONS)("a section", section)
        IntRange(1, 1000)("turns", self.turns)
        if not 0 < self.seconds <= 60:
            raise ValueError(f"seconds must be above 0 and at most 60, not {self.seconds!r}")


def bench(settings: Bench | None = None) -> None:
    """Prints each section as it ends."""
    settings, out = settings or Bench(), console()
    out.print(_machine())
    for section in SECTIONS if settings.full else settings.sections or ["speed"]:
        if section == "speed":
            speed.report(settings.turns, settings.seconds)
            continue
        table = speed.table(section, "measured")
        try:
            for row in pkgutil.resolve_name(f"{__package__}.{SECTIONS[section]}")():
                table.add_row(*row)
        except MissingExtraError as error:
            if not settings.full:
                raise
            table.add_row("the rest was not measured", str(error))
        out.print(table)


def _machine() -> str:
    brand = platform.processor() or platform.machine()
    with contextlib.suppress(OSError):
        if found := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M):
            brand = found[1]
    widest = {"avx512bw": "AVX-512, 512 bits", "avx2": "AVX2, 256 bits"}
    vectors = next((widest[name] for name in widest if name in processor_features()), "128 bits")
    return (
        f"{brand}, {os.cpu_count()} cores. Vectors: {vectors}.\n"
        f"{platform.platform()}, Python {platform.python_version()}, Numba {version('numba')}."
    )

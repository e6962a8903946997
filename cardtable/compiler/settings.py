"""What the environment's variables, and the version of Numba, ask of the compiler."""

import os
import re
from typing import Any

import numba

# The releases whose internals `internal.py` is known to fit. To add one, install it and run the
# tests with CARDTABLE_NUMBA_INTERNALS=1.
TESTED_RELEASES = {(0, 68)}

config: Any = numba.config  # it makes its attributes at run time


def uses_internals(release: tuple[int, ...], choice: str) -> bool:
    """`choice` is the value of CARDTABLE_NUMBA_INTERNALS."""
    if choice not in ("", "0", "1"):
        raise ValueError(f"CARDTABLE_NUMBA_INTERNALS must be 0 or 1, not {choice[:20]!r}")
    return choice == "1" if choice else release in TESTED_RELEASES


RELEASE = tuple(map(int, re.findall(r"\d+", numba.__version__)[:2]))
INTERPRETED = bool(config.DISABLE_JIT)
CHECKS_BOUNDS = bool(config.BOUNDSCHECK)
USES_INTERNALS = uses_internals(RELEASE, os.environ.get("CARDTABLE_NUMBA_INTERNALS", ""))

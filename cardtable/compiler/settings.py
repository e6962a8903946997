"""What the environment's variables, the version of Numba and the processor ask of the compiler."""

import contextlib
import os
import re
from typing import Any

import llvmlite.binding as llvm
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


def processor_features() -> set[str]:
    """Those that Numba compiles for, which its settings may hold below the real ones."""
    listed = config.CPU_FEATURES
    if listed is None:
        with contextlib.suppress(RuntimeError):  # LLVM cannot list them everywhere
            listed = llvm.get_host_cpu_features().flatten()
    names = {name[1:] for name in (listed or "").split(",") if name.startswith("+")}
    return {name for name in names if config.ENABLE_AVX or not name.startswith("avx")}

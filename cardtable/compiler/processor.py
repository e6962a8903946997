"""The processor that Numba compiles for, which its settings may hold below the real one."""

import contextlib

import llvmlite.binding as llvm

from cardtable.compiler.settings import config


def features() -> set[str]:
    """By LLVM's names."""
    listed = config.CPU_FEATURES
    if listed is None:
        with contextlib.suppress(RuntimeError):  # LLVM cannot list them everywhere
            listed = llvm.get_host_cpu_features().flatten()
    names = {name[1:] for name in (listed or "").split(",") if name.startswith("+")}
    return {name for name in names if config.ENABLE_AVX or not name.startswith("avx")}

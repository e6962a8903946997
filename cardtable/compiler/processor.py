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


def name() -> str:
    """As LLVM calls its design, such as `znver3` or `apple-m2`."""
    return str(config.CPU_NAME or llvm.get_host_cpu_name())


def vector_instructions() -> str:
    widest = {"avx512bw": "AVX-512, 512 bits", "avx2": "AVX2, 256 bits"}
    return next((told for feature, told in widest.items() if feature in features()), "128 bits")

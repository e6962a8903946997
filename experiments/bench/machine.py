"""What the figures were measured on."""

import contextlib
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from cardtable.compiler import processor


def describe() -> str:
    return (
        f"{_brand()} ({processor.name()}), {os.cpu_count()} cores. "
        f"Vectors: {processor.vector_instructions()}.\n"
        f"{platform.platform()}, Python {platform.python_version()}, Numba {version('numba')}."
    )


def _brand() -> str:
    with contextlib.suppress(OSError):
        if found := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M):
            return found[1]
    return platform.processor() or platform.machine()

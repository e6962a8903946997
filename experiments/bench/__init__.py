"""Measures speed, beside whichever peers are installed. The method is in docs/performance.md."""

from experiments.bench.run import Bench, bench

__all__ = ["Bench", "bench"]

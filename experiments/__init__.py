"""The command line, training, tournaments, reports and benchmarks."""

import cardtable  # noqa: F401  (it serves the old paths of modules here)

"""The command line, training, tournaments, reports and benchmarks."""

"""The parts of bench.py: one module a benchmark, over `session`, `process` and `grids`."""

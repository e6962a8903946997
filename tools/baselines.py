"""Measures the baselines' ratings that ship in the package: `python -m tools.baselines`."""

from pathlib import Path

from experiments.rating import baselines
from experiments.rating.leaderboard import BOARDS

if __name__ == "__main__":
    tables = [
        baselines.measure(board.rules, board.games, Path("runs/leaderboard", name, "baselines"))
        for name, board in BOARDS.items()
    ]
    baselines.write(baselines.PUBLISHED, tables)

"""`make demo`: trains a network for each game, side by side, and rates it among the baselines."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from experiments.games import NAMES, rules_for
from experiments.rating import rate
from experiments.training.settings import Training

STEPS = 600_000
# A run this short gains most from a teacher, and from playing only the bot that it is rated by.
RECIPE: dict[str, Any] = {
    "teacher": "heuristic",
    "demonstrations": 100_000,
    "opponents": ("heuristic",),
    "games": 1024,
    "minibatch": 1024,
    "learning_rate": 0.0015,
    "entropy": 0.01,
}


def train_and_rate(game: str, folder: Path) -> str:
    from experiments.training.run import train

    def say(line: str) -> None:
        print(f"[{game}] {line}", flush=True)

    rules = rules_for(game, {"num_players": 2})
    say("compiling the game and its bots, unless an earlier run has")
    training = Training(rules, folder, STEPS, checkpoints=4, curve_games=2000, **RECIPE)
    train(training, say, bar=False)
    say("rating it against the baselines")
    return str(
        rate(rules, {"new network": folder}, out=folder / "rating", progress=False, workers=1)
    )


def main() -> None:
    folder = Path("runs", time.strftime("demo-%m%d-%H%M%S"))
    print(f"Training a two-player network for each game, for {STEPS:,} decisions.", flush=True)
    with ProcessPoolExecutor(len(NAMES), multiprocessing.get_context("spawn")) as pool:
        tables = pool.map(train_and_rate, NAMES, [folder / game for game in NAMES])
        print("", *tables, sep="\n\n")
    print(f"\nThe new networks and their learning curves are in {folder}")


if __name__ == "__main__":
    main()

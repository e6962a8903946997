"""`make demo`: trains a network for each game, side by side, and ranks it among the baselines."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from experiments.games import NAMES, rules_for
from experiments.tournament import Results, Settings, print_results, tournament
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
DEALS = 500


def train_and_rank(game: str, folder: Path) -> Results:
    from experiments.training.run import train

    def say(line: str) -> None:
        print(f"[{game}] {line}", flush=True)

    rules = rules_for(game, {"num_players": 2})
    say("compiling the game and its bots, unless an earlier run has")
    training = Training(rules, folder, STEPS, checkpoints=4, curve_games=2000, **RECIPE)
    weights = train(training, say, bar=False).weights
    say(f"playing a tournament of {DEALS} deals, each from both seats")
    bots = (str(weights), "ppo", "heuristic", "heuristic@plain")
    return tournament(
        Settings(rules, bots, DEALS, folder / "tournament", anchor="heuristic", workers=1),
        progress=False,
    )


def main() -> None:
    folder = Path("runs", time.strftime("demo-%m%d-%H%M%S"))
    print(f"Training a two-player network for each game, for {STEPS:,} decisions.", flush=True)
    with ProcessPoolExecutor(len(NAMES), multiprocessing.get_context("spawn")) as pool:
        ranked = list(pool.map(train_and_rank, NAMES, [folder / game for game in NAMES]))
    for results in ranked:
        print()
        print_results(results)
    print("\nThe new networks, their learning curves and their reports:")
    for game in NAMES:
        for name in ("weights.safetensors", "curve.png", "tournament/report.html"):
            print(f"  {folder / game / name}")


if __name__ == "__main__":
    main()

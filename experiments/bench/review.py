"""How long a review takes."""

import time
from collections.abc import Iterator

from experiments.games import NAMES, rules_for
from experiments.play import watch
from experiments.review import review

GAMES = 50


def rows() -> Iterator[tuple[str, str]]:
    for name in NAMES:
        rules = rules_for(name, {"num_players": 2})
        games = [watch(rules, ["ppo", "heuristic"], seed) for seed in range(GAMES)]
        review(games, "ppo", games=1, worlds=2)  # which compiles
        began = time.process_time()
        review(games, "ppo", GAMES)
        seconds = time.process_time() - began
        yield f"{rules.game.title}, reviewing {GAMES} games of two players", f"{seconds:.1f} s"

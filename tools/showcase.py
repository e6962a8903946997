"""The README's animations: `python -m tools.showcase` writes them to docs/images/."""

import dataclasses
from pathlib import Path

from cardtable.core.registry import find
from experiments.play import watch
from experiments.replay import Excerpt, write_gif

BOT = "heuristic-v0"
# By game: the options and the seed of a short game that shows much, and whose view it is.
GAMES = {
    "kaboo": ({"num_players": 4}, 5, 0),
    "kungfood": ({"num_players": 3}, 94, 1),
}


def showcase(folder: Path) -> None:
    for name, (options, seed, seat) in GAMES.items():
        game = find(name)
        path = folder / f"{game.name}.gif"
        record = watch(game.rules(**options), [BOT], seed)
        write_gif(Excerpt(dataclasses.replace(record, players=None)), path, seat)
        print(f"Wrote {path}, of {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    showcase(Path("docs", "images"))

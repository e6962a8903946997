"""The README's animations: `python -m tools.showcase` writes them to docs/images/."""

from pathlib import Path

import agents
from cardtable.core.game import Rules
from cardtable.core.registry import find
from cardtable.records import GameRecord
from experiments.replay import Excerpt, write_gif

BOT = "heuristic-v0"
# By game: the options and the seed of a short game that shows much, and whose view it is.
GAMES = {
    "kaboo": ({"num_players": 4}, 5, 0),
    "kungfood-v1": ({"num_players": 3}, 94, 1),
}


def self_play(rules: Rules, bot: str, seed: int) -> GameRecord:
    env, player = rules.game.env(**rules.options()), agents.load(bot, rules, seed)
    env.reset(seed=seed)
    while env.outcome is None:
        env.step(player.act(env.seat(env.agent_selection)))
    return env.record()


def showcase(folder: Path) -> None:
    for name, (options, seed, seat) in GAMES.items():
        game = find(name)
        path = folder / f"{game.name}.gif"
        write_gif(Excerpt(self_play(game.rules(**options), BOT, seed)), path, seat)
        print(f"Wrote {path}, of {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    showcase(Path("docs", "images"))

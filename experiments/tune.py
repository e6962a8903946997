"""Tunes the weights of a heuristic by an evolution strategy: `python -m experiments.tune`.

Each generation plays variations of the weights against tables of recent generations, and steps
towards those that won more. Two opposite variations get the same deals, so luck cancels.
"""

import copy
from dataclasses import dataclass
from typing import Any

import click
import numpy as np

import agents
from agents.kits import part
from agents.match import win_rate
from cardtable.jit import Array
from cardtable.options import Rules
from experiments.cli._options import plays_a_game, seed_option


@dataclass(frozen=True)
class Tuning:
    rules: Rules
    against: tuple[str, ...] = ()  # further opponents, lest it learn only to beat itself
    generations: int = 20
    pairs: int = 64
    games: int = 1000  # for each variation
    spread: float = 0.2  # of a variation, as a share of each weight
    seed: int = 0


def tune(settings: Tuning) -> dict[str, float]:
    rules, rng = settings.rules, np.random.default_rng(settings.seed)
    styles, current = part(rules, "style").STYLES, agents.load("heuristic", rules)

    def bot(weights: Array) -> agents.Bot:
        variation: Any = copy.copy(current)
        variation.arguments = (np.array([tuple(weights)] * 2, styles.dtype),)
        return variation

    others = [agents.load(name, rules) for name in settings.against]
    history = [np.array(styles[int(rules.num_players > 2)].tolist())]
    deals = settings.games // rules.num_players
    for generation in range(settings.generations):
        scale = settings.spread * (np.abs(history[-1]) + 0.4)
        noise = rng.standard_normal((settings.pairs, len(scale)))
        edges = []
        for pair, step in enumerate(noise * scale):
            tables = [bot(history[-1 - rng.integers(min(len(history), 20))]), *others]
            table = tables[pair % len(tables)]
            seed = int(rng.integers(2**63))
            up, down = (
                win_rate(bot(history[-1] + way), table, deals, seed) for way in (step, -step)
            )
            edges.append(up.mean - down.mean)
        slope = np.array(edges) @ noise / (settings.pairs * (np.std(edges) + 1e-9))
        history.append(history[-1] + scale * slope * (1.2 - generation / settings.generations))
    weights = np.mean(history[-1 - settings.generations // 8 :], axis=0).round(2)
    print("against the weights now in use:", win_rate(bot(weights), current, 10_000, settings.seed))
    return dict(zip(styles.dtype.names, weights.tolist(), strict=True))


@click.command()
@plays_a_game
@click.option("--against", multiple=True, metavar="BOT")
@click.option("--generations", type=click.IntRange(1), default=Tuning.generations)
@click.option("--games", type=click.IntRange(16), default=Tuning.games)
@seed_option()
def main(**settings: Any) -> None:
    """Prints better weights for the heuristic of GAME."""
    print(tune(Tuning(**settings)))


if __name__ == "__main__":
    main()

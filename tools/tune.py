"""Tunes the weights of a heuristic by an evolution strategy: `python -m tools.tune`.

Each generation plays variations of the weights against tables of recent generations and of other
bots, and steps towards those that won more. Two opposite variations get the same deals, so luck
cancels.
"""

import copy
from dataclasses import dataclass
from typing import Any

import click
import numpy as np

import agents
from agents.bot import every_seat
from agents.description import Heuristic, describe
from agents.match import win_rate
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.state_array import StateArray
from cardtable.envs.batch import Batch
from experiments.cli._options import WithLists, plays_a_game, seed_option

SENSITIVITY = 0.01  # the share of choices that the variation of one weight should change
SCALES = 2.0 ** np.arange(-7, 0)  # the variations to pick from, as shares of 2 + the weight


@dataclass(frozen=True)
class Tuning:
    rules: Rules
    column: int  # of the weights
    against: tuple[str, ...] = ()  # further opponents, lest it learn only to beat itself
    generations: int = 20
    pairs: int = 64
    games: int = 256  # for each variation
    seed: int = 0
    tables: tuple[int, ...] = ()  # the sizes that the column serves; if none, that of `rules`


class Variations:
    """The heuristic, with other weights in one column."""

    def __init__(self, rules: Rules, column: int) -> None:
        self.original: Any = agents.load("heuristic", rules)
        self._param_sets: Any = describe(rules.game).newest(Heuristic).parameters
        self._column = column
        self.names: tuple[str, ...] = self._param_sets.dtype.names or ()
        self.weights = np.array(self._param_sets[column].tolist())

    def bot(self, weights: Array) -> agents.Bot:
        variation, param_sets = copy.copy(self.original), self._param_sets.copy()
        param_sets[self._column] = tuple(weights)
        variation.arguments = (param_sets,)
        return variation

    def scales(self, weights: Array) -> Array:
        """How far to vary each weight, so that none drowns the others or is lost in the noise."""
        states = positions(self.bot(weights)).states
        usual = choices(self.bot(weights), states)

        def changed(step: Array) -> float:
            ways = (choices(self.bot(weights + way), states) != usual for way in (step, -step))
            return float(np.mean([way.mean() for way in ways]))

        swayed = changed(1e3 * np.random.default_rng(0).standard_normal(len(weights)))
        scales = np.abs(self.weights) + 2
        for at, alone in enumerate(np.diag(scales)):
            enough = (share for share in SCALES if changed(share * alone) > SENSITIVITY * swayed)
            scales[at] *= next(enough, SCALES[-1]) if changed(4 * alone) else 0
        return scales


def choices(bot: agents.Bot, states: StateArray) -> Array:
    return bot.decide(states, every_seat(len(states)), np.zeros(len(states), np.uint64))


def positions(bot: agents.Bot) -> Batch:
    """Those with a choice, from all stages of the bot's own games."""
    batch, seen = Batch(bot.rules, 32, seed=0), []
    for step in range(1000):
        batch.step(bot.act_batch(batch))
        if step % 4 == 0:
            seen.append(batch.states.select(batch.action_mask.sum(axis=1) > 1).games)
    states = StateArray(bot.rules, np.concatenate(seen, dtype=seen[0].dtype))
    return Batch.resume(states, np.zeros(len(states), np.uint64), seed=0)


def tune(settings: Tuning) -> dict[str, float]:
    rules, rng = settings.rules, np.random.default_rng(settings.seed)
    sizes = settings.tables or (rules.num_players,)
    tables = [Variations(rules.replace(num_players=size), settings.column) for size in sizes]
    others = [[agents.load(name, at.original.rules) for name in settings.against] for at in tables]
    history = [tables[0].weights]
    for generation in range(settings.generations):
        if generation % 50 == 0:
            scales = tables[0].scales(history[-1])
        noise = rng.standard_normal((settings.pairs, len(scales)))
        edges = np.zeros(settings.pairs)
        for pair, step in enumerate(noise * scales):
            (turn, at), seed = divmod(pair, len(tables)), int(rng.integers(2**63))
            rivals = [tables[at].bot(history[-1 - seed % min(len(history), 20)]), *others[at]]
            rival, deals = rivals[turn % len(rivals)], settings.games // sizes[at]
            for way in (1, -1):
                variation = tables[at].bot(history[-1] + way * step)
                edges[pair] += way * win_rate(variation, rival, deals, seed).mean
        slope = edges @ noise / (settings.pairs * (np.std(edges) + 1e-9))
        history.append(
            history[-1] + scales * slope * (1.7 - 1.5 * generation / settings.generations)
        )
    weights = np.mean(history[-1 - settings.generations // 8 :], axis=0).round(3)
    for size, table in dict(zip(sizes, tables, strict=True)).items():
        rate = win_rate(table.bot(weights), table.original, 10_000 // size, settings.seed)
        print(f"against the weights now in use, with {size} players: {rate}")
    return dict(zip(tables[0].names, weights.tolist(), strict=True))


@click.command(cls=WithLists)
@plays_a_game
@click.option("--column", type=click.IntRange(0), required=True, help="Of the weights, from 0.")
@click.option("--tables", multiple=True, type=int, metavar="N N ...", help="[default: --players]")
@click.option("--against", multiple=True, metavar="A B ...", help="Opponents besides itself.")
@click.option("--generations", type=click.IntRange(1), default=Tuning.generations)
@click.option("--games", type=click.IntRange(16), default=Tuning.games)
@seed_option()
def main(**settings: Any) -> None:
    """Prints better weights for the heuristic of GAME."""
    print(tune(Tuning(**settings)))


if __name__ == "__main__":
    main()

"""Tunes the weights of a heuristic by an evolution strategy: `python -m experiments.tools.tune`.

Each generation plays variations of the weights against tables of recent generations, and steps
towards those that won more. Two opposite variations get the same deals, so luck cancels.
"""

import copy
from dataclasses import dataclass
from typing import Any

import click
import numpy as np

import agents
from agents.description import Heuristic, describe
from agents.match import win_rate
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.state_array import StateArray
from cardtable.envs.batch import Batch
from experiments.cli._options import plays_a_game, seed_option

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


class Variations:
    """The heuristic, with other weights in one column."""

    def __init__(self, rules: Rules, column: int) -> None:
        self.original: Any = agents.load("heuristic", rules)
        self._param_sets: Any = describe(rules.game).newest(Heuristic).parameters
        self._column = column
        self.names, self.weights = (
            self._param_sets.dtype.names,
            np.array(self._param_sets[column].tolist()),
        )

    def bot(self, weights: Array) -> agents.Bot:
        variation, param_sets = copy.copy(self.original), self._param_sets.copy()
        param_sets[self._column] = tuple(weights)
        variation.arguments = (param_sets,)
        return variation

    def scales(self, weights: Array) -> Array:
        """How far to vary each weight, so that none drowns the others or is lost in the noise."""
        batch = positions(self.bot(weights))
        usual = self.bot(weights).act_batch(batch)

        def changed(step: Array) -> float:
            ways = (self.bot(weights + way).act_batch(batch) != usual for way in (step, -step))
            return float(np.mean([way.mean() for way in ways]))

        swayed = changed(1e3 * np.random.default_rng(0).standard_normal(len(weights)))
        scales = np.abs(self.weights) + 2
        for at, alone in enumerate(np.diag(scales)):
            enough = (share for share in SCALES if changed(share * alone) > SENSITIVITY * swayed)
            scales[at] *= next(enough, SCALES[-1])
        return scales


def positions(bot: agents.Bot) -> Batch:
    """From all stages of the bot's own games."""
    batch, seen = Batch(bot.rules, 64, seed=0), []
    for step in range(2000):
        batch.step(bot.act_batch(batch))
        if step % 10 == 0:
            seen.append(batch.states.copy().games)
    games = np.concatenate(seen, dtype=seen[0].dtype)
    return Batch.resume(StateArray(bot.rules, games), np.zeros(len(games), np.uint64), seed=0)


def tune(settings: Tuning) -> dict[str, float]:
    rules, rng = settings.rules, np.random.default_rng(settings.seed)
    variations = Variations(rules, settings.column)
    others = [agents.load(name, rules) for name in settings.against]
    history, deals = [variations.weights], settings.games // rules.num_players
    for generation in range(settings.generations):
        if generation % 10 == 0:
            scales = variations.scales(history[-1])
        noise = rng.standard_normal((settings.pairs, len(scales)))
        edges = np.zeros(settings.pairs)
        for pair, step in enumerate(noise * scales):
            tables = [variations.bot(history[-1 - rng.integers(min(len(history), 20))]), *others]
            table, seed = tables[pair % len(tables)], int(rng.integers(2**63))
            for way in (1, -1):
                rate = win_rate(variations.bot(history[-1] + way * step), table, deals, seed)
                edges[pair] += way * rate.mean
        slope = edges @ noise / (settings.pairs * (np.std(edges) + 1e-9))
        history.append(
            history[-1] + scales * slope * (1.7 - 1.5 * generation / settings.generations)
        )
    weights = np.mean(history[-1 - settings.generations // 8 :], axis=0).round(3)
    rate = win_rate(variations.bot(weights), variations.original, 5000, settings.seed)
    print("against the weights now in use:", rate)
    return dict(zip(variations.names, weights.tolist(), strict=True))


@click.command()
@plays_a_game
@click.option("--column", type=click.IntRange(0), required=True, help="Of the weights, from 0.")
@click.option("--against", multiple=True, metavar="BOT")
@click.option("--generations", type=click.IntRange(1), default=Tuning.generations)
@click.option("--games", type=click.IntRange(16), default=Tuning.games)
@seed_option()
def main(**settings: Any) -> None:
    """Prints better weights for the heuristic of GAME."""
    print(tune(Tuning(**settings)))


if __name__ == "__main__":
    main()

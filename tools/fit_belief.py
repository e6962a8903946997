"""Fits the search's belief to the network's games: it learns to tell true worlds from sampled."""

import functools
from pathlib import Path
from typing import Any

import click
import numpy as np

import agents
from agents.description import Search, describe
from agents.search import belief
from agents.search.value_network import VALUE_FEATURES
from cardtable.compiler import Array, kernel, scratch
from cardtable.core.game import Rules
from cardtable.core.players import left_of
from cardtable.core.rng import fold_in
from cardtable.envs.batch import Batch
from experiments.cli._options import GAME
from tools.fit_value import write_fitted

GAMES = 512  # at a time
WORLDS = 4  # of a position; the first is the true one
EVERY = 5  # steps between the positions that are kept of a game


@functools.cache
def _describer(engine: Any, search_model: Any) -> Any:
    @kernel(engine, search_model)
    def describe_worlds(states: Array, setups: Array, seed: int, features: Array) -> None:
        worlds, setup = scratch(1, engine.STATE), setups[0]
        for row in range(len(states)):
            worlds[0], seat = states[row], states[row].asked
            for world in range(WORLDS):
                for places in range(1, setup.players):
                    rival, out = left_of(setup, seat, places), features[row, world, places - 1]
                    search_model.belief_features(worlds[0], setup, rival, out)
                search_model.determinize(worlds[0], setup, seat, fold_in(fold_in(seed, row), world))

    return describe_worlds


def positions(rules: Rules, bot_name: str, hands: int) -> tuple[Array, Array]:
    """The features of each rival in each world of some positions, and which world is true."""
    modules: tuple[Any, ...] = rules.game.engine, describe(rules.game).newest(Search).model
    batch, bot = Batch(rules, GAMES, seed=0), agents.load(bot_name, rules)
    rivals = rules.num_players - 1
    shape = GAMES, WORLDS, rivals, VALUE_FEATURES
    features = np.zeros((max(1, hands // rivals // GAMES), *shape), np.float16)
    for look in range(len(features)):
        for _ in range(EVERY * rivals):
            batch.step(bot.act_batch(batch))
        now = np.zeros(shape, np.float32)
        batch.states.read(_describer(*modules), look, now)
        features[look] = now
    truths = np.zeros((len(features) * GAMES, WORLDS), np.float32)
    truths[:, 0] = 1
    return features.reshape(-1, *shape[1:]), truths


@click.command()
@click.argument("game", type=GAME)
@click.option("--bot", default="ppo", show_default=True, help="Whose games to learn from.")
@click.option("--hands", default=120_000, show_default=True, help="For each table size.")
@click.option("--out", metavar="FILE", help="A new file.  [default: GAME-belief.safetensors]")
def main(game: str, bot: str, hands: int, out: str | None) -> None:
    """Writes a belief for GAME, to list in its description with a new version of `search`."""
    path = Path(out or f"{game}-belief.safetensors")
    command = f"python -m tools.fit_belief {game} --bot {bot} --hands {hands}"
    write_fitted(path, belief.FORMAT, game, lambda rules: positions(rules, bot, hands), command)


if __name__ == "__main__":
    main()

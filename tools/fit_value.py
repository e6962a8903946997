"""Fits the search's value network to the heuristic's games."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch

import agents
from agents.bot import every_seat
from agents.description import Search, describe
from agents.network.weights import write_tensors
from agents.search import value_network
from cardtable.compiler import Array, kernel
from cardtable.core.game import Rules
from cardtable.envs.batch import Batch
from experiments.cli._options import GAME
from experiments.games import rules_for
from experiments.training.network import matrix_of

POSITIONS = 500_000  # at most about that many are kept, at each table size
# Shares of other moves than the heuristic's, so that the fit meets the positions that search tries.
RANDOM_MOVES, PLAIN_MOVES = 0.015, 0.04
EPOCHS = 8
TABLES = (2,), (3, 4, 6, 8)  # a network is fitted to each group


def positions(rules: Rules, steps: int) -> tuple[Array, Array]:
    """The features of each seat at the start of some turns, and its share of the final win."""
    search_model: Any = describe(rules.game).newest(Search).model

    @kernel(search_model)
    def value_features(states: Array, setups: Array, chosen: Array, features: Array) -> None:
        for row in range(len(states)):
            chosen[row] &= search_model.can_estimate(states[row], setups[0])
            for seat in range(features.shape[1] * chosen[row]):
                search_model.value_features(states[row], setups[0], seat, features[row, seat])

    batch, rng = Batch(rules, 1024, seed=0), np.random.default_rng(0)
    bot, every = agents.load("heuristic", rules), np.arange(len(batch))
    plain = agents.load("heuristic@plain", rules)
    now = np.zeros((len(batch), rules.num_players, value_network.VALUE_FEATURES), np.float32)
    numbers, features, games = every.copy(), [], []  # every game gets a number as it is dealt
    shares = np.full((len(batch) + steps // 10, rules.num_players), np.nan, np.float32)
    for _ in range(steps // len(batch)):
        chosen = rng.random(len(batch)) < 4 * POSITIONS / steps
        value_features(batch.states.games, rules.setup, chosen, now)
        features.append(now[chosen])
        games.append(numbers[chosen])
        roll, masks = rng.random(len(batch)), batch.action_mask
        sidestep = plain.decide(
            batch.states, every_seat(len(batch)) * (roll < PLAIN_MOVES), batch.seeds
        )
        actions = np.where(sidestep >= 0, sidestep, bot.act_batch(batch))
        # One action of many is seldom sane, and there `pass` is tried.
        tries = np.where(masks[:, 0] & (masks.sum(axis=1) > 2), 0, batch.random_actions())
        batch.step(np.where(roll > 1 - RANDOM_MOVES, tries, actions))
        won = batch.winners[batch.done]
        shares[numbers[batch.done]] = won / won.sum(axis=1, keepdims=True).clip(1)
        numbers[batch.done] = numbers.max() + 1 + every[: len(won)]
    results = shares[np.concatenate(games)]
    ended = ~np.isnan(results[:, 0])
    return np.concatenate(features)[ended], results[ended]


def fit(features: Array, shares: Array, *more: Array) -> dict[str, Array]:
    """`more` are further features and shares, in turn, from tables of other sizes.

    Where several rows of features stand for one share, their scores are added.
    """
    torch.manual_seed(0)
    hidden, score = (
        torch.nn.Linear(value_network.VALUE_FEATURES, value_network.HIDDEN),
        torch.nn.Linear(value_network.HIDDEN, 1),
    )
    model = torch.nn.Sequential(hidden, torch.nn.ReLU(), score, torch.nn.Flatten())
    optimiser = torch.optim.AdamW(model.parameters(), 0.01, weight_decay=0.05)
    arrays = [torch.from_numpy(array) for array in (features, shares, *more)]
    tables = list(zip(arrays[::2], arrays[1::2], strict=True))
    nobody = any(bool((targets.sum(dim=1) == 0).any()) for _, targets in tables)
    batches = [
        (inputs, targets, rows)
        for _ in range(EPOCHS)
        for inputs, targets in tables
        for rows in torch.split(torch.randperm(len(targets)), 2048)
    ]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.01, len(batches))
    for at in torch.randperm(len(batches)).tolist():
        inputs, targets, rows = batches[at]
        results = targets[rows]
        scores = model(inputs[rows].float()).reshape(*results.shape, -1).sum(dim=2)
        if nobody:
            scores = torch.nn.functional.pad(scores, (0, 1))
            results = torch.cat([results, 1 - results.sum(dim=1, keepdim=True)], dim=1)
        optimiser.zero_grad()
        loss: Any = torch.nn.functional.cross_entropy(scores, results)
        loss.backward()
        optimiser.step()
        schedule.step()
    return {
        "hidden": matrix_of(hidden),
        "score": matrix_of(score),
        "nobody": np.array(nobody, np.float32),
    }


def write_fitted(
    path: Path, kind: str, game: str, examples: Callable[[Rules], tuple[Array, Array]], command: str
) -> None:
    """Fits a network to each group of `TABLES`, and writes them to a new file."""
    if path.exists():
        raise click.ClickException(
            f"{path} exists, and a version never changes: give another --out"
        )
    torch.set_num_threads(1)
    fits = []
    for sizes in TABLES:
        played = (examples(rules_for(game, {"num_players": size})) for size in sizes)
        fits.append(fit(*itertools.chain.from_iterable(played)))
    tensors = {name: np.stack([one[name] for one in fits]) for name in fits[0]}
    rules = rules_for(game, {})
    write_tensors(path, kind, value_network.VERSION, rules, tensors, {"command": command})
    click.echo(f"Wrote {path}")


@click.command()
@click.argument("game", type=GAME)
@click.option("--out", metavar="FILE", help="A new file.  [default: GAME-value.safetensors]")
@click.option("--steps", default=15_000_000, help="Of self-play, for each table size.")
def main(game: str, steps: int, out: str | None) -> None:
    """Writes a value network for GAME, to list in its description as a new version of `search`."""
    path = Path(out or f"{game}-value.safetensors")
    command = f"python -m tools.fit_value {game} --steps {steps}"
    write_fitted(path, value_network.FORMAT, game, lambda rules: positions(rules, steps), command)


if __name__ == "__main__":
    main()

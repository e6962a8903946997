"""Fits `agents.outlook` to the heuristic's games: `python -m experiments.fit_outlook GAME`."""

from typing import Any

import click
import numpy as np
import torch

import agents
from agents import outlook
from agents.bot import every_seat
from agents.kits import part
from agents.network.weights import write_tensors
from cardtable.batch import Batch
from cardtable.jit import Array, kernel
from cardtable.options import Rules
from experiments.games import NAMES, rules_for
from experiments.training.policy import matrix_of

POSITIONS = 500_000  # about that many are kept, for two players and for four
# Shares of other moves than the heuristic's, so that the fit meets the positions that search tries.
RANDOM_MOVES, PLAIN_MOVES = 0.015, 0.04
EPOCHS = 8


def positions(rules: Rules, steps: int) -> tuple[Array, Array]:
    """The traits of each seat at the start of some turns, and its share of the win in the end."""
    guide = part(rules, "guide")

    @kernel(guide)
    def describe(games: Array, setups: Array, chosen: Array, traits: Array) -> None:
        for row in range(len(games)):
            chosen[row] &= guide.has_outlook(games[row], setups[0])
            for seat in range(traits.shape[1] * chosen[row]):
                guide.describe(games[row], setups[0], seat, traits[row, seat])

    batch, rng = Batch(rules, 1024, seed=0), np.random.default_rng(0)
    bot, every = agents.load("heuristic", rules), np.arange(len(batch))
    plain = agents.load("heuristic@plain", rules)
    now = np.zeros((len(batch), rules.num_players, outlook.TRAITS), np.float32)
    numbers, traits, games = every.copy(), [], []  # every game gets a number as it is dealt
    shares = np.full((len(batch) + steps // 10, rules.num_players), np.nan, np.float32)
    for _ in range(steps // len(batch)):
        chosen = rng.random(len(batch)) < 4 * POSITIONS / steps
        describe(batch.states.games, rules.setup, chosen, now)
        traits.append(now[chosen])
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
        shares[numbers[batch.done]] = won / won.sum(axis=1, keepdims=True)
        numbers[batch.done] = numbers.max() + 1 + every[: len(won)]
    results = shares[np.concatenate(games)]
    ended = ~np.isnan(results[:, 0])
    return np.concatenate(traits)[ended], results[ended]


def fit(traits: Array, shares: Array) -> dict[str, Array]:
    torch.manual_seed(0)
    hidden, score = (
        torch.nn.Linear(outlook.TRAITS, outlook.HIDDEN),
        torch.nn.Linear(outlook.HIDDEN, 1),
    )
    model = torch.nn.Sequential(hidden, torch.nn.ReLU(), score, torch.nn.Flatten())
    optimiser = torch.optim.AdamW(model.parameters(), 0.01, weight_decay=0.05)
    batches = [
        rows for _ in range(EPOCHS) for rows in torch.split(torch.randperm(len(shares)), 2048)
    ]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.01, len(batches))
    inputs, targets = torch.from_numpy(traits), torch.from_numpy(shares)
    for rows in batches:
        optimiser.zero_grad()
        loss: Any = torch.nn.functional.cross_entropy(model(inputs[rows]), targets[rows])
        loss.backward()
        optimiser.step()
        schedule.step()
    return {"hidden": matrix_of(hidden), "score": matrix_of(score)}


@click.command()
@click.argument("game", type=click.Choice(NAMES))
@click.option("--steps", default=15_000_000, help="Of self-play, for each table size.")
def main(game: str, steps: int) -> None:
    """Rewrites the outlook that the search of GAME uses. That makes another version of the bot."""
    torch.set_num_threads(1)
    fits = [fit(*positions(rules_for(game, {"num_players": size}), steps)) for size in (2, 4)]
    tensors = {name: np.stack([one[name] for one in fits]) for name in fits[0]}
    rules = rules_for(game, {})
    about = {"command": f"python -m experiments.fit_outlook {game} --steps {steps}"}
    path = outlook.outlook_path(rules)
    write_tensors(path, outlook.FORMAT, outlook.VERSION, rules, tensors, about)


if __name__ == "__main__":
    main()

"""Fits the value network by which luck is measured, to games among the built-in bots."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import torch
from torch import Tensor, nn

import agents
from agents.luck.kernels import kernels
from agents.luck.value import luck_of
from agents.luck.value_network import FEATURES, FORMAT, SEAT, TABLE, VERSION
from agents.network.weights import write_tensors
from cardtable.compiler import Array, kernel
from cardtable.core.game import Rules
from cardtable.core.players import EVERYONE
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray
from experiments.games import rules_for
from experiments.training.network import matrix_of

STRONG = ("heuristic-v0", "ppo-v0")
QUICK = ("heuristic-v0", "heuristic-v0", "heuristic-v0@plain")
EPOCHS, BATCH, TRACE = 4, 1024, 0.5  # the last is the lambda of TD(lambda)
_AT_ONCE = 4096  # games


class Table(NamedTuple):
    game: str
    options: dict[str, Any]
    bots: Sequence[str]  # each seat of each game draws one
    share: float  # of --games


# A network is fitted to each group: for two players, and for more.
TABLES = {
    "kaboo": (
        (
            Table("kaboo", {"num_players": 2}, STRONG, 1.0),
            Table("kaboo", {"num_players": 2, "rounds": 5}, STRONG, 0.06),
            Table("kaboo", {"num_players": 2, "pairs": True}, QUICK, 0.1),
            Table("kaboo", {"num_players": 2, "call": "claim", "jokers": 2}, QUICK, 0.05),
        ),
        (
            Table("kaboo", {"num_players": 4}, STRONG, 0.15),
            Table("kaboo", {"num_players": 4, "rounds": 3}, QUICK, 0.01),
            Table("kaboo", {"num_players": 3, "pairs": True}, QUICK, 0.02),
            Table("kaboo", {"num_players": 7}, QUICK, 0.01),
        ),
    ),
    "kungfood": (
        (
            Table("kungfood-v1", {"num_players": 2}, STRONG, 0.8),
            Table("kungfood", {"num_players": 2}, STRONG, 0.1),
        ),
        (
            Table("kungfood-v1", {"num_players": 4}, STRONG, 0.1),
            Table("kungfood-v1", {"num_players": 3}, QUICK, 0.02),
            Table("kungfood-v1", {"num_players": 7}, QUICK, 0.005),
            Table("kungfood", {"num_players": 4}, QUICK, 0.003),
        ),
    ),
}


class Positions(NamedTuple):
    """The starts of the turns of some games, step by step."""

    features: Tensor  # positions by seats by features
    games: list[Tensor]  # for each step, the game of each of its positions
    shares: Tensor  # games by seats: of the win


def play(rules: Rules, names: Sequence[str], count: int, random: np.random.Generator) -> Positions:
    model: Any = luck_of(rules).model

    @kernel(model)
    def describe(states: Array, setups: Array, rows: Array, features: Array) -> None:
        for at, row in enumerate(rows):
            for seat in range(features.shape[1]):
                model.value_features(states[row], setups[0], seat, features[at, seat])

    seeds = random.integers(2**64, size=count, dtype=np.uint64)
    states, bots = StateArray.dealt(rules, seeds), [agents.load(name, rules) for name in names]
    seating = random.integers(len(bots), size=(count, rules.num_players))
    unsettled, rewards = np.zeros(count, bool), np.zeros(seating.shape, np.float32)
    features, games, bot_seeds = [], [], fold_in(seeds, 2**62)
    while (playing := ~states.over).any():
        states.read(kernels(model).find_unsettled, unsettled)
        rows = np.flatnonzero(playing & ~unsettled)
        now = np.zeros((len(rows), rules.num_players, FEATURES), np.float32)
        states.read(describe, rows, now)
        features.append(torch.from_numpy(now).half())
        games.append(torch.from_numpy(rows))
        asked = seating[np.arange(count), states.asked]
        choices = [
            bot.decide(states, (playing & (asked == number)) * np.uint8(EVERYONE), bot_seeds)
            for number, bot in enumerate(bots)
        ]
        states.play(np.max(choices, axis=0), rewards)
    return Positions(torch.cat(features), games, torch.from_numpy(states.win_shares).float())


class ValueNetwork(nn.Module):
    """`agents.luck.value_network` in torch."""

    def __init__(self) -> None:
        super().__init__()
        self.seat, self.table = nn.Linear(FEATURES, SEAT), nn.Linear(2 * SEAT, TABLE)
        self.score = nn.Linear(TABLE, 1)

    def forward(self, features: Tensor) -> Tensor:
        """The logit of each seat, and last that of nobody."""
        seats = self.seat(features.float()).relu()
        others = (seats.sum(dim=1, keepdim=True) - seats) / (seats.shape[1] - 1)
        scores = self.score(self.table(torch.cat([seats, others], dim=2)).relu())
        return nn.functional.pad(scores[..., 0], (0, 1))


@torch.no_grad()
def targets(network: ValueNetwork, positions: Positions, trace: float) -> Tensor:
    """For each position, the lambda-return of each seat and of nobody."""
    values = torch.cat([network(part) for part in torch.split(positions.features, BATCH)]).softmax(
        dim=1
    )
    ahead = torch.cat([positions.shares, 1 - positions.shares.sum(dim=1, keepdim=True)], dim=1)
    steps = torch.split(values, [len(games) for games in positions.games])
    for games, step in zip(reversed(positions.games), reversed(steps), strict=True):
        returns = ahead[games]
        ahead[games] = trace * returns + (1 - trace) * step
        step[:] = returns
    return values


def fit(played: Sequence[Positions]) -> dict[str, Array]:
    torch.manual_seed(0)
    network = ValueNetwork()
    optimiser = torch.optim.AdamW(network.parameters(), 0.004, weight_decay=0.05, fused=True)
    steps = EPOCHS * sum(-(-len(positions.features) // BATCH) for positions in played)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.005, steps)
    for epoch in range(EPOCHS):
        batches = []
        for positions in played:
            returns = targets(network, positions, TRACE if epoch else 1.0)
            batches += [
                (positions, returns, rows)
                for rows in torch.split(torch.randperm(len(returns)), BATCH)
            ]
        for at in torch.randperm(len(batches)).tolist():
            positions, returns, rows = batches[at]
            optimiser.zero_grad()
            loss: Any = nn.functional.cross_entropy(
                network(positions.features[rows]), returns[rows]
            )
            (loss * len(rows) / BATCH).backward()
            optimiser.step()
            schedule.step()
    return {name: matrix_of(layer) for name, layer in network.named_children()}


def play_tables(tables: Sequence[Table], games: int) -> list[Positions]:
    random, played = np.random.default_rng(0), []
    for game, options, bots, share in tables:
        rules, count = rules_for(game, options), max(1, round(games * share))
        for first in range(0, count, _AT_ONCE):
            played.append(play(rules, bots, min(_AT_ONCE, count - first), random))
    return played


@click.command(context_settings={"show_default": True})
@click.argument("game", type=click.Choice(list(TABLES)))
@click.option("--out", metavar="FILE", help="A new file.  [default: GAME-luck.safetensors]")
@click.option("--games", default=80_000, type=click.IntRange(min=1), help="About how many to play.")
def main(game: str, games: int, out: str | None) -> None:
    """Writes a value network for every version of GAME, to name as `luck` in its description."""
    path = Path(out or f"{game}-luck.safetensors")
    if path.exists():
        raise click.ClickException(f"{path} exists: give another --out")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    fits = [fit(play_tables(tables, games)) for tables in TABLES[game]]
    tensors = {name: np.stack([one[name] for one in fits]) for name in fits[0]}
    about = {"command": f"python -m tools.fit_luck {game} --games {games}"}
    write_tensors(path, FORMAT, VERSION, rules_for(game, {}), tensors, about)
    click.echo(f"Wrote {path}")


if __name__ == "__main__":
    main()

"""Measures whether Kung Food is a fight: `python -m tools.balance kungfood-v1`.

It prints how games end at tables of one bot, and what that bot wins there if it waits for the end.
"""

from typing import NamedTuple

import click
import numpy as np

import agents
from agents.bot import Bot, every_seat
from agents.match import win_rate
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.rng import fold_in
from cardtable.core.state import PASS
from cardtable.core.state_array import StateArray
from experiments.cli._options import WithLists, plays_a_game, seed_option
from kungfoodenv.engine.state import Ending, Question

LAST_TURNS = 20


class Endings(NamedTuple):
    won: float  # this and the next are shares of the games
    turn_limit: float
    median_turns: float


class Waiting(Bot):
    """Another bot, but for picking no fight until the last turns before the limit."""

    def __init__(self, bot: Bot) -> None:
        super().__init__(f"waiting {bot.name}", bot.rules, 0)
        self._bot = bot

    def decide(self, states: StateArray, seats: Array, seeds: Array) -> Array:
        actions, games = self._bot.decide(states, seats, seeds), states.games
        is_early = games["turn"] < self.rules.turn_limit - LAST_TURNS
        actions[is_early & (games["question"] == Question.TURN) & (actions >= 0)] = PASS
        return actions


def endings(bot: Bot, games: int, seed: int) -> Endings:
    """Of games in which the bot plays every seat."""
    seeds = fold_in(seed, np.arange(games))
    states = StateArray.dealt(bot.rules, seeds)
    rewards = np.zeros((games, bot.rules.num_players), np.float32)
    bot.play_seats(states, every_seat(games), fold_in(seeds, 2**62), rewards)
    at_limit = states.games["ended_by"] == Ending.TURN_LIMIT
    turns = states.games["turn"] + ~at_limit  # the turn of a knockout is never cleared up
    won = states.winners.any(axis=1)
    return Endings(float(won.mean()), float(at_limit.mean()), float(np.median(turns)))


@click.command(cls=WithLists)
@plays_a_game
@click.option("--bots", multiple=True, default=("heuristic", "ppo"), metavar="A B ...")
@click.option("--tables", multiple=True, type=int, default=(2, 3, 4, 6, 8), metavar="N N ...")
@click.option("--games", type=click.IntRange(16), default=2000, help="At each table.")
@click.option("--waiting", is_flag=True, help=f"Also seat one who waits for the last {LAST_TURNS}.")
@seed_option(2026)
def main(
    rules: Rules,
    bots: tuple[str, ...],
    tables: tuple[int, ...],
    games: int,
    waiting: bool,
    seed: int,
) -> None:
    """Prints how games of GAME, a version of Kung Food, end at tables of one bot."""
    if rules.game.name != "kungfood":
        raise click.UsageError(f"GAME must be a version of Kung Food, not {rules.game.id}")
    for name in bots:
        for players in tables:
            bot = agents.load(name, rules.replace(num_players=players))
            ended = endings(bot, games, seed)
            line = (
                f"{bot.name}, {players} players: {ended.won:.1%} have a winner, "
                f"{ended.turn_limit:.1%} reach the limit, median {ended.median_turns:g} turns"
            )
            if waiting:
                line += f"; waiting wins {win_rate(Waiting(bot), bot, games // players, seed)}"
            click.echo(line)


if __name__ == "__main__":
    main()

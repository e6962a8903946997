"""Measures what a bot gains over the table that it sits at, from few games.

A win rate needs many games to show a small gain. But the gain is the sum, over the bot's decisions,
of what its action is worth less what the table's would have been, if the table's bot played every
seat from there on. So wherever the two differ, both actions are played out from the true hands in
the same shuffles of the pile. That has no bias, and none of the luck of the rest of the game.
"""

import functools
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import click
import numpy as np

import agents
from agents.bot import Bot, every_seat
from agents.luck.kernels import kernels
from agents.luck.value import luck_of, play
from agents.match import WinRate, deal_seeds, from_every_seat, over_deals
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray
from experiments.cli._options import plays_a_game, seed_option
from experiments.tournament.statistics.bootstrap import NORMAL_MARGIN

_CHUNK = 25  # deals
_SHUFFLES = 2**62  # a key that no bot folds into its seed


class Gain(NamedTuple):
    win_rate: WinRate  # as `agents.match.win_rate` has it
    gain: WinRate  # over what the table's bot wins in the same seat
    seconds: float  # of processor time, for each decision with several sensible actions


def measure(bot: Bot, table: Bot, deals: int, futures: int, seed: int, workers: int = 1) -> Gain:
    """The table's bot must keep no memory, which holds for all that are built in."""
    chunks = np.array_split(deal_seeds(deals, seed), -(-deals // _CHUNK))
    play_chunk = functools.partial(play_deals, bot, table, futures)
    if workers == 1:
        played = list(map(play_chunk, chunks))
    else:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
            played = list(pool.map(play_chunk, chunks))
    won, gains, seconds, decisions = zip(*played, strict=True)
    rate, gain = over_deals(np.concatenate(won), bot.rules.num_players), np.concatenate(gains)
    # Wilson's interval is for rates, and this has a sign.
    margin = NORMAL_MARGIN * gain.std(ddof=1) / deals**0.5
    return Gain(
        rate, WinRate(gain.mean(), margin, rate.games), sum(seconds) / max(sum(decisions), 1)
    )


def play_deals(bot: Bot, table: Bot, futures: int, deals: Array) -> tuple[Array, Array, float, int]:
    """The bot's mean win and gain on each deal, and the time and number of its decisions."""
    players = bot.rules.num_players
    states, seats, seeds = from_every_seat(bot.rules, deals)
    own, rewards = (1 << seats).astype(np.uint8), np.zeros((len(states), players), np.float32)
    gains, seconds, decisions = np.zeros(len(states)), 0.0, 0
    bot.decide(states, 0 * own, seeds)  # or the time would include compiling
    while table.play_seats(states, ~own, seeds, rewards) or not states.over.all():
        decisions += count_choices(states)
        started = time.process_time()
        chosen = bot.decide(states, own, seeds)
        seconds += time.process_time() - started
        usual = table.decide(states, own, seeds)
        rows = np.flatnonzero(chosen != usual).repeat(futures)
        now = fold_in(fold_in(seeds[rows], _SHUFFLES), states.games["moves"][rows])
        shuffles = fold_in(now, np.arange(len(rows)) % futures)
        for sign, actions in (1, chosen), (-1, usual):
            shares = played_out(states.select(rows), actions[rows], table, shuffles)
            np.add.at(gains, rows, sign * shares[np.arange(len(rows)), seats[rows]] / futures)
        states.play(chosen, rewards)
    won = states.win_shares[np.arange(len(states)), seats]
    by_deal = np.reshape([won, gains], (2, len(deals), players)).mean(axis=2)
    return by_deal[0], by_deal[1], seconds, decisions


def count_choices(states: StateArray) -> int:
    masks = states.action_masks()
    states.read(states.rules.game.kernels.prune, True, masks)
    return int((masks.sum(axis=1) > 1).sum())


def played_out(worlds: StateArray, actions: Array, table: Bot, shuffles: Array) -> Array:
    """Each seat's share of the win in each world, after a shuffle and the action."""
    worlds.read(kernels(luck_of(worlds.rules).model).shuffle, shuffles)
    play(worlds, actions)
    rewards = np.zeros((len(worlds), worlds.rules.num_players), np.float32)
    table.play_seats(worlds, every_seat(len(worlds)), fold_in(shuffles, 0), rewards)
    return worlds.win_shares


@click.command()
@plays_a_game
@click.option("--bot", default="search", show_default=True)
@click.option("--table", default="ppo", show_default=True, help="A built-in bot.")
@click.option("--deals", default=500, type=click.IntRange(2, 10**5), show_default=True)
@click.option(
    "--futures",
    default=32,
    type=click.IntRange(1, 1000),
    show_default=True,
    help="In which two actions are compared.",
)
@click.option("--workers", default=1, type=click.IntRange(1, 256), show_default=True)
@seed_option()
def main(
    rules: Rules, bot: str, table: str, deals: int, futures: int, workers: int, seed: int
) -> None:
    """Prints what a bot wins at a table of another in GAME, and what it gains over that one."""
    player, rival = agents.load(bot, rules), agents.load(table, rules)
    found = measure(player, rival, deals, futures, seed, workers)
    click.echo(f"{player.name} wins {found.win_rate} of {found.win_rate.games:,} games")
    click.echo(f"Its decisions gain {found.gain} over those of {rival.name}")
    click.echo(f"A decision takes {1000 * found.seconds:.1f} ms")


if __name__ == "__main__":
    main()

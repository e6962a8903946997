"""How good the ratings' intervals are. Run `python -m tools.intervals --help`."""

import dataclasses
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import scipy

import kabooenv
from cardtable.compiler import Array
from cardtable.core.game import Rules
from experiments.cli._options import plays_a_game
from experiments.rating.baselines import Baselines
from experiments.rating.results import estimate_sum, sample_ratings
from experiments.tournament import run
from experiments.tournament.lineups import Lineups, choose_lineups, gauntlet_lineups
from experiments.tournament.plan import Entrant, Kind, Plan
from experiments.tournament.settings import Settings
from experiments.tournament.statistics.bootstrap import (
    NORMAL_MARGIN,
    RESAMPLES,
    Bootstrap,
    SampledWins,
)
from experiments.tournament.statistics.luce import ELO, LuceModel
from experiments.tournament.statistics.results import Samples, Tally, summarize

_DECIDED_BY_THE_DEAL = 0.7


class World(NamedTuple):
    """Bots of known ratings. A deal brings luck to a "seat", or suits a "bot" in any seat."""

    ratings: tuple[float, ...]
    seats: int
    deals: int
    luck: str


WORLDS = (
    World((0, 50), seats=2, deals=200, luck="seat"),
    World((0, 100, 300), seats=2, deals=200, luck="bot"),
    World((0, 100, 300), seats=2, deals=10, luck="bot"),
    World((0, 100, 300), seats=4, deals=100, luck="seat"),
    World((0, 50, 100, 400), seats=4, deals=30, luck="bot"),
    World((-800, 0, 100, 200), seats=2, deals=90, luck="seat"),
    World((0, 100, 300), seats=2, deals=3, luck="seat"),
)


class Seeds(NamedTuple):
    """A method whose seeds' ratings are normal around `_METHOD`, rated against `_BASELINES`."""

    spread: float  # their standard deviation
    deals: int
    seats: int = 2


SEEDS = (Seeds(40, 200), Seeds(15, 200), Seeds(30, 30, seats=4), Seeds(0, 200))
_METHOD, _BASELINES, _DOUBT = -100, np.array([-150, 0, 70]), np.diag([4.0, 0, 4])


def simulate(world: World, seatings: Array, random: np.random.Generator) -> Array:
    """Wins, as deals by seatings by seats.

    The highest of strength plus Gumbel noise wins just as Luce's model says. Most games take their
    noise from the deal, so the games of one deal are far from independent.
    """
    shape = (world.deals, *seatings.shape)
    lucky = seatings if world.luck == "bot" else np.indices(seatings.shape)[1]
    of_the_deal = random.gumbel(size=(world.deals, lucky.max() + 1))[:, lucky]
    by_the_deal = random.random((*shape[:2], 1)) < _DECIDED_BY_THE_DEAL
    noise = np.where(by_the_deal, of_the_deal, random.gumbel(size=shape))
    form = np.array(world.ratings)[seatings] / ELO + noise
    return (form == form.max(axis=2, keepdims=True)).astype(float)


def rating_intervals(wins: Array, seatings: Array, seed: int, resamples: int = RESAMPLES) -> Array:
    """Bots by (rating, low, high), as a tournament finds them."""
    bootstrap = Bootstrap(len(wins), seed, resamples)
    sampled = SampledWins(bootstrap, wins, seatings)
    return np.array(bootstrap.estimates(LuceModel(seatings).fit(sampled.at())))


def coverage(world: World, trials: int, resamples: int = RESAMPLES) -> float:
    """The share of intervals that hold the true rating."""
    seatings = np.concatenate(choose_lineups(len(world.ratings), world.seats))
    truth, random = np.subtract(world.ratings, np.mean(world.ratings)), np.random.default_rng(0)
    covered = []
    for trial in range(trials):
        wins = simulate(world, seatings, random)
        _, low, high = rating_intervals(wins, seatings, trial, resamples).T
        covered.append((low <= truth) & (truth <= high))
    return float(np.mean(covered))


def tally_of(wins: Array, lineups: Lineups, seed: int = 0) -> Tally:
    """Of made-up wins: deals by seatings by seats."""
    names = map(str, range(np.concatenate(lineups).max() + 1))
    entrants = tuple(Entrant(name, Kind.BUILT_IN, name) for name in names)
    rules = kabooenv.Rules(num_players=wins.shape[2])
    tally = Tally(Plan(rules, entrants, lineups, len(wins), seed, move_seconds=1))
    tally.wins[:], tally.deals[:] = wins, 1
    return tally


def seeds_coverage(method: Seeds, seeds: int, trials: int, resamples: int = RESAMPLES) -> float:
    """The share of a group's intervals that hold the method's rating."""
    lineups = gauntlet_lineups(seeds, len(_BASELINES), method.seats)
    random, covered = np.random.default_rng(0), 0
    for trial in range(trials):
        truth = *random.normal(_METHOD, method.spread, seeds), *_BASELINES
        world = World(truth, method.seats, method.deals, luck="seat")
        tally = tally_of(simulate(world, np.concatenate(lineups), random), lineups, trial)
        published = random.multivariate_normal(_BASELINES, _DOUBT).tolist()
        fixed = Baselines("", {}, [], published, _DOUBT.tolist(), 0).sample(1 + resamples)
        samples = Samples(tally, resamples)
        rating = estimate_sum(samples.bootstrap, (sample_ratings(tally, samples, fixed), True))
        covered += rating.low <= _METHOD <= rating.high
    return covered / trials


def widths(wins: Array, seatings: Array) -> tuple[float, float]:
    """The mean width of the intervals, and what it would be if each game had a deal of its own.

    For that, each seating's results are shuffled among the deals.
    """
    random = np.random.default_rng(0)
    apart = np.stack([random.permutation(column) for column in wins.swapaxes(0, 1)], axis=1)
    duplicate, independent = (
        np.ptp(rating_intervals(sample, seatings, 0), axis=1).mean() for sample in (wins, apart)
    )
    return duplicate, independent


def play(settings: Settings) -> Tally:
    with (
        tempfile.TemporaryDirectory() as folder,
        run.play(dataclasses.replace(settings, out=folder), progress=False) as played,
    ):
        return Tally(played.plan, played.journal.chunks())


def play_adjusted(settings: Settings) -> Tally:
    return play(dataclasses.replace(settings, adjust_luck=True, workers=1))


def first_bots_rates(tally: Tally, wins: Array) -> Array:
    """Its mean over its seats, in each block of deals."""
    return wins[:, tally.plan.seatings == 0].mean(axis=1) / tally.deals


@click.group(help=__doc__, context_settings={"show_default": True})
def main() -> None:
    pass


@main.command("coverage")
@click.option("--trials", default=500, help="Simulated tournaments for each row.")
@click.option("--resamples", default=RESAMPLES)
def print_coverage(trials: int, resamples: int) -> None:
    """How often the intervals hold a known rating."""
    click.echo("| true ratings | seats | deals | a deal favours | covered |")
    click.echo("|---|--:|--:|---|--:|")
    for world in WORLDS:
        click.echo(
            f"| {', '.join(map(str, world.ratings))} | {world.seats} | {world.deals} "
            f"| a {world.luck} | {coverage(world, trials, resamples):.1%} |"
        )


@main.command("seeds")
@click.option("--trials", default=1000, help="Simulated groups for each cell.")
@click.option("--resamples", default=RESAMPLES)
def print_seeds(trials: int, resamples: int) -> None:
    """How often a group's interval holds the rating of its method."""
    click.echo("| seeds' spread | deals | seats | 3 seeds | 5 | 10 |\n|--:|--:|--:|--:|--:|--:|")
    for method in SEEDS:
        cells = (f"{seeds_coverage(method, seeds, trials, resamples):.1%}" for seeds in (3, 5, 10))
        click.echo(f"| {' | '.join([*map(str, method), *cells])} |")


@main.command("narrowing")
@plays_a_game
@click.argument("bots", nargs=-1)
@click.option("--deals", default=2000)
@click.option("--workers", type=int)
def print_narrowing(rules: Rules, bots: tuple[str, ...], deals: int, workers: int | None) -> None:
    """How much narrower duplicate deals make the intervals of real bots."""
    tally = play(Settings(rules, bots, deals, workers=workers))
    duplicate, independent = widths(tally.wins, tally.plan.seatings)
    click.echo(
        f"{duplicate:.1f} Elo wide on duplicate deals, and {independent:.1f} on independent ones: "
        f"{1 - duplicate / independent:.0%} narrower, "
        f"which is worth {(independent / duplicate) ** 2:.2f} times the games."
    )


@main.command("luck")
@plays_a_game
@click.argument("bots", nargs=-1)
@click.option("--runs", default=200, help="Tournaments, each with a seed of its own.")
@click.option("--deals", default=50, help="Of each.")
@click.option("--long-run", default=10_000, help="Other deals, for the true win rate.")
def print_luck(rules: Rules, bots: tuple[str, ...], runs: int, deals: int, long_run: int) -> None:
    """What --adjust-luck gains for the first bot, and how often its intervals hold the truth."""
    long = play(Settings(rules, bots, long_run, seed=runs, workers=1))
    truth, started = (
        np.average(first_bots_rates(long, long.wins), weights=long.deals),
        time.process_time(),
    )
    rates, covered = [], []
    for seed in range(runs):
        tally = play_adjusted(Settings(rules, bots, deals, seed=seed))
        assert tally.adjusted_wins is not None
        rates.append([first_bots_rates(tally, wins) for wins in (tally.wins, tally.adjusted_wins)])
        (bot,) = (
            one for one in summarize(tally, Path(), None).standings if one.bot == long.plan.names[0]
        )
        intervals = filter(None, (bot.win_rate, bot.adjusted_win_rate))
        covered.append([interval.low <= truth <= interval.high for interval in intervals])
    games, (plain, adjusted) = runs * tally.plan.games, np.hstack(rates)
    samples = np.random.default_rng(0).integers(len(plain), size=(1000, len(plain)))
    low, high = np.quantile(
        plain[samples].var(axis=1) / adjusted[samples].var(axis=1), [0.025, 0.975]
    )
    luck, held = plain - adjusted, np.mean(covered, axis=0)
    click.echo(
        f"{long.plan.names[0]} wins {truth:.1%} in the long run. In {games:,} games, at "
        f"{(time.process_time() - started) / games * 1e3:.1f} ms each, its luck was "
        f"{luck.mean():+.2%} ± {NORMAL_MARGIN * scipy.stats.sem(luck):.2%}.\n"
        f"Adjusting is worth {plain.var() / adjusted.var():.2f} times the games "
        f"(95%: {low:.2f} to {high:.2f}).\n"
        f"Plain intervals held the truth in {held[0]:.1%} of runs, and adjusted in {held[1]:.1%}."
    )


if __name__ == "__main__":
    main()

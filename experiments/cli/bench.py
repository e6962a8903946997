"""`cardtable bench`."""

from typing import Any

import click

from experiments.cli._options import example


@click.command(epilog=example("cardtable bench --full"))
@click.option("--turns", default=9, metavar="N", help="How often each contender is timed.")
@click.option("--seconds", default=0.25, metavar="S", help="For each contender in each turn.")
@click.option("--full", is_flag=True, help="Measure start-up and memory too; takes minutes.")
def command(**settings: Any) -> None:
    """Measure speed, beside whichever of Pgx, OpenSpiel and PettingZoo's games are installed."""
    from experiments.bench import Bench, bench

    bench(Bench(**settings))

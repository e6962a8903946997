"""`cardtable bench`."""

from typing import Any

import click

from experiments.cli._options import example


@click.command(epilog=example("cardtable bench", "cardtable bench start memory"))
@click.argument("sections", nargs=-1)
@click.option("--turns", default=9, metavar="N", help="How often each contender is timed.")
@click.option("--seconds", default=0.25, metavar="S", help="For each contender in each turn.")
@click.option("--full", is_flag=True, help="Every section; takes a quarter of an hour.")
def command(**settings: Any) -> None:
    """Measure speed, beside whichever of Pgx, EnvPool, OpenSpiel and PettingZoo are installed.

    The SECTIONS are speed, which is the default, start, memory, text, review, rating and exact.
    """
    from experiments.bench import Bench, bench

    bench(Bench(**settings))

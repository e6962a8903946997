"""`cardtable leaderboard`."""

from pathlib import Path
from typing import Any

import click

from cardtable.core.text import printable
from experiments.cli._options import example, seed_option


@click.command(epilog=example("cardtable leaderboard --add my_bot:MyBot --out runs/mine"))
@click.option("--add", multiple=True, metavar="BOT", help="A bot of your own. Repeat it for more.")
@click.option(
    "--deals",
    type=click.IntRange(min=1),
    default=90,
    metavar="N",
    help="Of the two-player tournaments. The others, which are slower, get a third.",
)
@click.option("--out", default="runs/leaderboard", metavar="DIR", help="For the results.")
@click.option("--page", metavar="FILE", help="A Markdown page whose tables to replace.")
@seed_option()
@click.option("--workers", type=int, metavar="N", help="Local processes.  [default: all cores]")
@click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to play on instead.")
def command(add: tuple[str, ...], **options: Any) -> None:
    """Rate the built-in bots in both games.

    It makes five tables: kaboo-v0 and kungfood-v1 with 2 and 4 players, and
    a Kaboo match of five rounds. If it is stopped, the same command goes on.
    """
    from experiments.tournament.leaderboard import BOTS, LeaderboardSettings, leaderboard

    settings = LeaderboardSettings(bots=(*BOTS, *add), **options)
    leaderboard(settings)
    tables = settings.page or Path(settings.out, "leaderboard.md")
    click.echo(f"The tables are in {printable(str(tables))}")

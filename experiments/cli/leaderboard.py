"""`cardtable leaderboard`."""

from typing import Any

import click

from experiments.cli._options import cluster_option, example, seed_option, workers_option


@click.command(epilog=example("cardtable leaderboard --page docs/leaderboard.md"))
@click.option(
    "--deals",
    type=click.IntRange(min=1),
    default=180,
    metavar="N",
    help="Of the two-player games. The others, which are slower, get fewer.",
)
@click.option("--out", default="runs/leaderboard", metavar="DIR", help="For the results.")
@click.option("--page", metavar="FILE", help="A Markdown page whose table to replace.")
@seed_option()
@workers_option
@cluster_option
def command(**settings: Any) -> None:
    """Make the table of the built-in bots' ratings.

    It rates search against the baselines in kaboo-v0 and kungfood-v1 with 2
    and 4 players, and in a Kaboo match. For your own bots, see `cardtable rate`.
    """
    from experiments.rating.leaderboard import leaderboard

    click.echo(leaderboard(**settings), nl=False)

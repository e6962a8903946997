"""`cardtable review`."""

from typing import Any

import click

from experiments.cli._options import example, seed_option


@click.command(
    epilog=example(
        "cardtable review runs/first --bot my_bot:MyBot", "cardtable review runs/kaboo-1.json"
    )
)
@click.argument("source")
@click.option("--bot", metavar="NAME", help="As the games name it.  [default: you, after play]")
@click.option("--games", default=50, metavar="N", help="At most this many, of different deals.")
@click.option(
    "--rollout-bot",
    metavar="BOT",
    help="Plays every seat after a decision.  [default: heuristic, or random]",
)
@click.option(
    "--worlds",
    type=int,
    metavar="N",
    help="In which a loss is measured.  [default: 100 in a long game, to 1000]",
)
@seed_option()
@click.option("--out", metavar="DIR", help="For the results.  [default: beside the games]")
def command(**settings: Any) -> None:
    """Find the decisions that cost a bot most.

    SOURCE is a folder of tournament or rate, a record, or a folder of records.
    It writes decisions.csv and review.html.
    """
    from experiments.review import print_review, review

    print_review(review(**settings))

"""`cardtable tournament`."""

import functools
from typing import Any

import click

from cardtable.core.game import Rules
from experiments.cli._options import (
    WithLists,
    cluster_option,
    example,
    move_seconds_option,
    plays_a_game,
    same_bots_option,
    seed_option,
    workers_option,
)


def _holds_run(rules: Rules, arguments: dict[str, Any]) -> bool:
    from experiments.tournament import Settings, resume

    return resume.holds_run(Settings(rules, **arguments))


@click.command(
    cls=WithLists,
    epilog=example(
        "cardtable tournament kaboo --players 2 --bots my_bot:MyBot heuristic random \\",
        "    --deals 2000 --out runs/first",
    ),
)
@functools.partial(plays_a_game, holds_run=_holds_run)
@click.option(
    "--bots",
    multiple=True,
    required=True,
    metavar="A B ...",
    help="Built-in names, weights or .onnx files, my_module:MyBot or my_module:policy.",
)
@click.option(
    "--against",
    multiple=True,
    metavar="X Y ...",
    help="A gauntlet: the --bots meet these, and not each other.",
)
@click.option("--deals", default=1000, metavar="N", help="Each is played in every seating.")
@click.option("--out", metavar="DIR", help="For the results.  [default: a folder in runs/]")
@seed_option()
@move_seconds_option
@click.option("--anchor", metavar="BOT", help="The bot whose rating is 0.  [default: the mean]")
@workers_option
@cluster_option
@same_bots_option
@click.option(
    "--adjust-luck",
    is_flag=True,
    help="Also give win rates less the luck of the cards: as true, and surer.",
)
def command(**settings: Any) -> None:
    """Rate bots, with 95% intervals.

    GAME is a name or an id, such as kaboo or kungfood-v1.
    Every line-up of bots plays the same deals from every seat. If a run
    is stopped, the same command goes on with it. With more deals or
    another bot, --out DIR plays only the games that DIR lacks.
    """
    from experiments.tournament import Settings, print_results, tournament

    print_results(tournament(Settings(**settings)))

"""`cardtable train`."""

import functools
from typing import Any

import click

from experiments.cli._options import WithLists, example, parse_rules, plays_a_game
from experiments.cli._training import require_trainer, trains
from experiments.terminal import say
from experiments.training.settings import ALL_TABLES, Training

_PLAYERS = "Train at this table size alone.  [default: half with 2 players, the rest 3, 4, 6 and 8]"


@click.command(
    cls=WithLists,
    epilog=example(
        "cardtable train kaboo-v0 --players 2 --steps 1000000 --out runs/kaboo",
        "cardtable train kungfood-v1 --start-from kungfood-v0/ppo --out runs/kungfood",
    ),
)
@functools.partial(plays_a_game, players_help=_PLAYERS)
@click.option("--out", required=True, metavar="DIR", help="For weights, curve, logs, checkpoints.")
@click.option(
    "--opponents",
    multiple=True,
    default=Training.opponents,
    metavar="A B ...",
    help="Drawn for each seat: any bots, self (the newest snapshot) or past (older ones).",
)
@click.option(
    "--tables",
    multiple=True,
    metavar="N N ...",
    help="Table sizes, which share the games equally, in place of --players. One may have options "
    "of its own, as in 4,pairs=true,gamma=0.99.",
)
@click.option("--yardstick", default=Training.yardstick, metavar="BOT", help="For the curve.")
@trains(Training.steps)
def command(tables: tuple[str, ...], **settings: Any) -> None:
    """Train a network by self-play, and write its weights and learning curve.

    GAME is an id, such as kaboo-v0 or kungfood-v1; a bare name means -v0.
    If a run is stopped, the same command goes on with it.
    """
    given = click.get_current_context().params
    names_a_size = given["players"] or "num_players" in parse_rules(given["settings"])
    training = Training(tables=tables or (() if names_a_size else ALL_TABLES), **settings)
    require_trainer()
    from experiments.training.run import train

    for line in train(training, say).summary():
        say(line)

"""`cardtable train`."""

from typing import Any

import click

from cardtable.core.text import printable
from experiments.cli._options import WithLists, example, plays_a_game
from experiments.cli._training import require_trainer, trains
from experiments.training.settings import ALL_TABLES, Training


@click.command(
    cls=WithLists,
    epilog=example("cardtable train kaboo --players 2 --steps 1000000 --out runs/kaboo"),
)
@plays_a_game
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
    type=int,
    metavar="N N ...",
    help="Table sizes, which share the games equally.  [default: --players; without it, a mix]",
)
@click.option("--yardstick", default=Training.yardstick, metavar="BOT", help="For the curve.")
@trains(Training.steps)
def command(tables: tuple[int, ...], **settings: Any) -> None:
    """Train a network by self-play, and write its weights and learning curve.

    GAME is a name or an id, such as kaboo or kungfood-v0.
    If a run is stopped, the same command goes on with it.
    """
    given = click.get_current_context().params
    names_a_size = given["players"] or any("num_players" in rule for rule in given["settings"])
    training = Training(tables=tables or (() if names_a_size else ALL_TABLES), **settings)
    require_trainer()
    from experiments.training.run import train

    for line in train(training, say=lambda line: print(printable(line), flush=True)).summary():
        print(printable(line))

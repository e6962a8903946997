"""`cardtable train`."""

import functools
from typing import Any

import click

from experiments.cli._options import WithLists, example, parse_rules, plays_a_game
from experiments.cli._training import holds_run, require_trainer, trains
from experiments.terminal import say
from experiments.training.settings import Training, all_tables

_PLAYERS = "Train at this table size alone.  [default: half with 2 players, the rest 3, 4, 6 and 8]"


@click.command(
    cls=WithLists,
    epilog=example(
        "cardtable train kaboo --players 2 --steps 1000000 --out runs/kaboo",
        "cardtable train kungfood --start-from ppo --rule explicit_calls=true --out runs/calls",
    ),
)
@functools.partial(
    plays_a_game,
    players_help=_PLAYERS,
    holds_run=lambda rules, given: holds_run(given["out"], rules),
)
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
@click.option(
    "--eval-opponent",
    default=Training.eval_opponent,
    metavar="BOT",
    help="Whom the learning curve is measured against.",
)
@trains(Training.steps)
def command(tables: tuple[int | str, ...], **settings: Any) -> None:
    """Train a network by self-play, and write its weights and learning curve.

    GAME is a name, such as kaboo or kungfood, or an id, such as kungfood-v0.
    If a run is stopped, the same command goes on with it.
    """
    given = click.get_current_context().params
    names_a_size = given["players"] or "num_players" in parse_rules(given["settings"])
    tables = tables or (() if names_a_size else all_tables(settings["rules"]))
    training = Training(tables=tables, **settings)
    require_trainer()
    from experiments.training.run import train

    for line in train(training, say).summary():
        say(line)

"""`cardtable play`."""

from pathlib import Path
from typing import Any

import click

from cardtable.core.game import Rules
from experiments.cli._options import WithLists, example, plays_a_game, seed_option


@click.command(
    cls=WithLists,
    epilog=example(
        "cardtable play kaboo",
        "cardtable play kungfood --players 3 --bots search random --out game.json",
    ),
)
@plays_a_game
@click.option(
    "--bots",
    multiple=True,
    metavar="BOT ...",
    help="One bot for all the other seats, or one for each.  [default: heuristic, or random]",
)
@click.option("--seat", type=int, default=0, metavar="N", help="Your seat, from 0.")
@seed_option(default=None)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Where to keep the record.  [default: a new file in runs/]",
)
@click.option(
    "--memory",
    type=click.Choice(["perfect", "faces", "none"]),
    default="perfect",
    help="Kaboo: with none, a card is shown only until your next answer.",
)
@click.option("--auto-pass", is_flag=True, help="Kaboo: pass on taps where you know of no match.")
def command(rules: Rules, bots: tuple[str, ...], **settings: Any) -> None:
    """Play against bots, in the terminal.

    GAME is a name or an id, such as kaboo or kungfood-v1.
    It starts with the rules, and gives a hint when you ask.
    """
    from experiments.play.session import play

    play(rules, bots or None, **settings)

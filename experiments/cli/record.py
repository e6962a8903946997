"""`cardtable record`."""

import click

from cardtable.core.text import printable
from experiments.cli._options import example


@click.command(
    epilog=example(
        "cardtable record runs/first --game 12 --out game.json", "cardtable replay game.json"
    )
)
@click.argument("folder", metavar="DIR")
@click.option("--game", type=int, required=True, metavar="N", help="Its number in games.csv.")
@click.option("--out", required=True, metavar="FILE", help="The JSON record to write.")
def command(folder: str, game: int, out: str) -> None:
    """Save a game of the tournament in DIR as a record."""
    from experiments.tournament import game_record

    game_record(folder, game).save(out)
    click.echo(f"Wrote {printable(out)}")

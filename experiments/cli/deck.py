"""`cardtable deck`."""

import click

from cardtable.render.english import encodable
from experiments.cli._options import example
from experiments.decks import summarise
from kungfoodenv.deck.file import built_in_deck, read_deck, to_csv


@click.command(
    epilog=example(
        "cardtable deck > mine.csv",
        "cardtable deck mine.csv",
        "cardtable play kungfood --rule deck_file=mine.csv",
    )
)
@click.argument("file", required=False)
def command(file: str | None) -> None:
    """Check and sum up a Kung Food deck, or print the built-in one.

    With no FILE, the built-in deck is printed as CSV, to be saved and edited.
    """
    if file is None:
        click.echo(to_csv(built_in_deck()), nl=False)
    else:
        click.echo(encodable(summarise(read_deck(file))))

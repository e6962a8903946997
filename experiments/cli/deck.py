"""`cardtable deck`."""

import click

from cardtable.render.english import encodable
from experiments.cli._options import GAME, example
from experiments.decks import summarise
from experiments.games import rules_for
from kungfoodenv.deck_file import read_deck, to_csv
from kungfoodenv.options import Rules


@click.command(
    epilog=example(
        "cardtable deck > mine.csv",
        "cardtable deck mine.csv",
        "cardtable play kungfood --rule deck_file=mine.csv",
    )
)
@click.argument("file", required=False)
@click.option("--game", type=GAME, default="kungfood", help="The version whose deck is printed.")
def command(file: str | None, game: str) -> None:
    """Check and sum up a Kung Food deck, or print a built-in one.

    With no FILE, the built-in deck is printed as CSV, to be saved and edited.
    """
    rules = rules_for(game, {})
    if not isinstance(rules, Rules):
        raise click.UsageError(f"--game must be a version of Kung Food, not {game}")
    if file is None:
        click.echo(to_csv(rules.deck).encode(), nl=False)  # bytes, which Windows leaves alone
    else:
        click.echo(encodable(summarise(read_deck(file))))

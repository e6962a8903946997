"""`cardtable replay`."""

from pathlib import Path

import click

from cardtable import records
from experiments.cli._options import example
from experiments.cli._showing import check_ending, show, shows_a_record


@click.command(
    epilog=example(
        "cardtable replay game.json --seat 0",
        "cardtable replay game.json --out game.html",
        "cardtable replay game.json --steps 20:60 --out game.gif",
    ),
)
@click.argument("record", type=click.Path(path_type=Path))
@shows_a_record("Write a .gif, or an .html page that has every seat's view.")
def command(
    record: Path, seat: int | None, steps: tuple[int, int | None], out: Path | None
) -> None:
    """Tell a recorded game in words, or draw it."""
    check_ending(out, (".gif", ".html"))
    show(records.load(record), seat, steps, out)

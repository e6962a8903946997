"""`cardtable replay`."""

import re
from pathlib import Path

import click

from cardtable.core.text import shown
from experiments.cli._options import example
from experiments.terminal import say


def _steps(_: click.Context, __: click.Parameter, text: str) -> tuple[int, int | None]:
    span = re.fullmatch(r"([0-9]{0,9}):([0-9]{0,9})", text)
    if span is None:
        raise click.BadParameter(f"it must be FIRST:LAST, such as 10:40 or 10:, not {shown(text)}")
    return int(span[1] or 0), int(span[2]) if span[2] else None


@click.command(
    epilog=example(
        "cardtable replay game.json --seat 0",
        "cardtable replay game.json --out game.html",
        "cardtable replay game.json --steps 20:60 --out game.gif",
    ),
)
@click.argument("record", type=click.Path(path_type=Path))
@click.option(
    "--seat", type=int, metavar="N", help="Show what this seat knew, from 0.  [default: every card]"
)
@click.option(
    "--steps",
    default="0:",
    callback=_steps,
    metavar="FIRST:LAST",
    help="Only these steps. Step 0 is the deal.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write a .gif, or an .html page that has every seat's view.",
)
def command(
    record: Path, seat: int | None, steps: tuple[int, int | None], out: Path | None
) -> None:
    """Tell a recorded game in words, or draw it."""
    from cardtable import records
    from cardtable.render.english import encodable
    from experiments.replay import Excerpt, tell, write_gif, write_page

    writers = {".gif": write_gif, ".html": write_page}
    if out is not None and out.suffix.lower() not in writers:
        raise click.UsageError(f"--out must end in .gif or .html, and {shown(out.name)} does not")
    excerpt = Excerpt(records.load(record), *steps)
    if out is None:
        for line in tell(excerpt, seat):
            print(encodable(line))
    else:
        writers[out.suffix.lower()](excerpt, out, seat)
        say(f"Wrote {out}")

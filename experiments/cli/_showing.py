"""What `replay` and `watch` share: the options for showing a record, and doing so."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from cardtable.core.text import short_repr
from cardtable.records import GameRecord
from cardtable.render.english import encodable, listed
from experiments.terminal import say


def _steps(_: click.Context, __: click.Parameter, text: str) -> tuple[int, int | None]:
    span = re.fullmatch(r"([0-9]{0,9}):([0-9]{0,9})", text)
    if span is None:
        raise click.BadParameter(
            f"it must be FIRST:LAST, such as 10:40 or 10:, not {short_repr(text)}"
        )
    return int(span[1] or 0), int(span[2]) if span[2] else None


def shows_a_record(out_help: str) -> Callable[..., Any]:
    """Adds --seat, --steps and --out."""
    seat = click.option(
        "--seat",
        type=int,
        metavar="N",
        help="Show what this seat knew, from 0.  [default: every card]",
    )
    steps = click.option(
        "--steps",
        default="0:",
        callback=_steps,
        metavar="FIRST:LAST",
        help="Only these steps. Step 0 is the deal.",
    )
    out = click.option(
        "--out", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help=out_help
    )
    return lambda command: seat(steps(out(command)))


def check_ending(out: Path | None, endings: Sequence[str]) -> None:
    if out is not None and out.suffix.lower() not in endings:
        raise click.UsageError(
            f"--out must end in {listed(endings, 'or')}, and {short_repr(out.name)} does not"
        )


def show(
    record: GameRecord, seat: int | None, steps: tuple[int, int | None], out: Path | None
) -> None:
    from experiments.replay import Excerpt, tell, write_gif, write_page

    excerpt = Excerpt(record, *steps)
    if out is None:
        for line in tell(excerpt, seat):
            print(encodable(line))
    else:
        {".gif": write_gif, ".html": write_page}[out.suffix.lower()](excerpt, out, seat)
        say(f"Wrote {out}")

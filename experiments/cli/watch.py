"""`cardtable watch`."""

import functools
import secrets
from pathlib import Path
from typing import Any

import click

from cardtable.core.game import Rules
from cardtable.core.options import IntRange
from experiments.cli._options import WithLists, example, plays_a_game, seed_option
from experiments.cli._showing import check_ending, show, shows_a_record
from experiments.terminal import say

_SHORT_SEEDS = 1_000_000  # a new seed is there to be typed again


def _one_seat_each(arguments: dict[str, Any]) -> int | None:
    return len(arguments["bots"]) if len(arguments["bots"]) > 1 else None


@click.command(
    cls=WithLists,
    epilog=example(
        "cardtable watch kaboo --bots ppo heuristic",
        "cardtable watch kungfood --bots search my_bot:MyBot random --out game.html",
    ),
)
@functools.partial(
    plays_a_game,
    players_help="Seats.  [default: one for each of several bots, or the game's own]",
    default_players=_one_seat_each,
)
@click.option(
    "--bots",
    multiple=True,
    metavar="BOT ...",
    help="A bot for each seat, or one for all.  [default: heuristic, or random]",
)
@seed_option(default=None)
@shows_a_record("Write a .gif, an .html page that has every seat's view, or the .json record.")
def command(
    rules: Rules,
    bots: tuple[str, ...],
    seed: int | None,
    seat: int | None,
    steps: tuple[int, int | None],
    out: Path | None,
) -> None:
    """Play one game among bots, and tell it or draw it.

    GAME is a name or an id, such as kaboo or kungfood-v1.
    """
    from experiments.play import watch

    check_ending(out, (".gif", ".html", ".json"))
    IntRange(0, rules.num_players - 1, or_none=True)("seat", seat)
    is_record = out is not None and out.suffix.lower() == ".json"
    if is_record and (seat, steps) != (None, (0, None)):
        raise click.UsageError("a record is the whole game: give --seat and --steps to replay")
    record = watch(rules, bots or None, secrets.randbelow(_SHORT_SEEDS) if seed is None else seed)
    if out is not None and is_record:
        record.save(out)
        say(f"Wrote {out}")
    else:
        show(record, seat, steps, out)
    if seed is None:
        say(f"For the same game again, add --seed {record.seed}")

"""`cardtable rate`."""

import os
from pathlib import Path
from typing import Any

import click

from cardtable.core.game import Rules
from cardtable.core.text import short_repr
from experiments.cli._options import (
    WithLists,
    cluster_option,
    example,
    move_seconds_option,
    plays_a_game,
    same_bots_option,
    seed_option,
    workers_option,
)

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _groups(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[Any]:
    groups = []
    for text in given:
        name, equals, rest = text.partition("=")
        seeds: list[Any] = [
            os.path.expanduser(seed.strip()) for seed in rest.split(",") if seed.strip()
        ]
        if not (name.strip() and equals and seeds):
            raise click.BadParameter(f"it takes {option.metavar}, not {short_repr(text)}")
        if option.name == "runs":
            seeds = [_FOLDER.convert(seed, option, ctx) for seed in seeds]
        groups.append({name.strip(): seeds})
    return groups


@click.command(
    cls=WithLists,
    epilog=example(
        "cardtable rate kaboo --players 2 --bots my_bot:MyBot --precision 10",
        "cardtable rate kaboo --players 2 --runs ppo=runs/a,runs/b,runs/c --out runs/paper",
    ),
)
@plays_a_game
@click.option(
    "--bots",
    multiple=True,
    metavar="A B ...",
    help="Built-in names, weights or .onnx files, my_module:MyBot or my_module:policy.",
)
@click.option(
    "--group",
    multiple=True,
    callback=_groups,
    metavar="NAME=A,B,C",
    help="A method, and a bot for each of its seeds. Repeat it for more.",
)
@click.option(
    "--runs",
    multiple=True,
    callback=_groups,
    metavar="NAME=DIR,DIR",
    help="A group of `train` folders, whose learning curves are drawn too.",
)
@click.option("--deals", type=int, metavar="N", help="[default: enough for 6,000 games a bot]")
@click.option(
    "--precision",
    type=float,
    metavar="ELO",
    help="Play until each bot's interval is within this many points either way.",
)
@click.option("--out", metavar="DIR", help="For the results.  [default: a folder in runs/]")
@seed_option()
@move_seconds_option
@workers_option
@cluster_option
@same_bots_option
@click.option(
    "--adjust-luck", is_flag=True, help="Rate wins less their luck: surer, for a slow bot."
)
def command(
    rules: Rules, bots: tuple[str, ...], group: list[Any], runs: list[Any], **settings: Any
) -> None:
    """Rate your bots on the leaderboard's scale.

    They play only the baselines, whose ratings stay fixed. With the same
    --out, more deals or another bot play only the games that are missing.
    """
    from experiments.rating import rate

    if not (bots or group or runs):
        raise click.UsageError("give --bots, --group or --runs")
    click.echo(rate(rules, [*bots, *group, *runs], **settings))

"""The arguments that every command which plays takes."""

import contextlib
import functools
from collections.abc import Callable, Iterable
from typing import Any

import click

from cardtable.core.game import Rules
from cardtable.core.registry import find, versions
from cardtable.core.rng import MAX_SEED
from experiments.games import parse_options, rules_for


class _Game(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "game"

    def convert(self, value: Any, param: Any, ctx: Any) -> str:
        try:
            find(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)
        return str(value)


GAME = _Game()


class WithLists(click.Command):
    """Reads `--bots A B` as `--bots A --bots B`, for every option that may be repeated."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        lists = {flag for param in self.params if param.multiple for flag in param.opts}
        spelled_out: list[str] = []
        listing = None
        for arg in args:
            if arg.startswith("-") or versions(arg):
                flag = arg.partition("=")[0]
                listing = flag if flag in lists else None
            elif listing and spelled_out[-1] != listing:
                spelled_out.append(listing)
            spelled_out.append(arg)
        return super().parse_args(ctx, spelled_out)


def plays_a_game(
    command: Callable[..., Any],
    players_help: str = "Seats.  [default: the game's own; 4 in ours]",
    default_players: Callable[[dict[str, Any]], int | None] = lambda arguments: None,
    holds_run: Callable[[Rules, dict[str, Any]], bool] | None = None,
) -> Callable[..., Any]:
    """Adds GAME, --players and --rule, and passes the `rules` that they make.

    A bare name is the newest version, unless `holds_run(rules, arguments)` says that the command
    would come to a stored run of an older one.
    """

    @click.argument("game", type=GAME, metavar="GAME")
    @click.option("--players", type=int, metavar="N", help=players_help)
    @click.option(
        "--rule",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        help="An option of the game, such as reward=score. Repeat it for more.",
    )
    @functools.wraps(command)
    def with_rules(game: str, players: int | None, settings: tuple[str, ...], **rest: Any) -> Any:
        options = parse_rules(settings)
        if players is not None and options.setdefault("num_players", players) != players:
            raise click.UsageError("--players and --rule num_players disagree")
        if (seats := default_players(rest)) is not None:
            options.setdefault("num_players", seats)
        if holds_run and len(versions(game)) > 1:
            for version in versions(game):
                with contextlib.suppress(ValueError):  # the command will say what is wrong
                    if holds_run(rules_for(version, options), rest):
                        game = version
                        break
        return command(rules=rules_for(game, options), **rest)

    return with_rules


def seed_option(default: int | None = 0) -> Callable[..., Any]:
    return click.option(
        "--seed",
        type=click.IntRange(0, MAX_SEED),
        default=default,
        metavar="N",
        help="The same seed gives the same games.",
    )


move_seconds_option = click.option(
    "--move-seconds", default=10.0, metavar="S", help="A user's bot forfeits after this."
)
workers_option = click.option(
    "--workers", type=int, metavar="N", help="Processes.  [default: all cores, if the run is long]"
)
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="A Dask scheduler to play on instead."
)
same_bots_option = click.option(
    "--same-bots",
    is_flag=True,
    help="Go on with the folder, on your word that your bots still play as they did.",
)


def example(*lines: str) -> str:
    """An epilog that click does not rewrap."""
    return "Example:\n\n\b\n" + "\n".join(f"  {line}" for line in lines)


def parse_rules(settings: Iterable[str]) -> dict[str, Any]:
    try:
        return parse_options(settings)
    except ValueError as error:
        raise click.UsageError(f"--rule {error}") from None

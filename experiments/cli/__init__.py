"""The `cardtable` command. Each subcommand is the `command` of a module in this package."""

import importlib
import os
import pkgutil
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import Any

import click

import cardtable
from cardtable.core.extras import MissingExtraError
from experiments.cli._errors import TRACEBACK, report, show_warning
from experiments.terminal import survive_any_encoding

_MISTAKES = (
    *(click.Abort, click.ClickException, KeyboardInterrupt),
    *(MemoryError, MissingExtraError, OSError, RuntimeError, ValueError),
)


class _Subcommands(click.Group):
    """Imports only the subcommand that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [found.name for found in pkgutil.iter_modules(__path__) if found.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
        except EOFError as error:  # click would take it for Ctrl-D
            raise OSError(
                f"a file or a pipe ended too soon ({error}); add {TRACEBACK} to see where"
            ) from error
        sys.stdout.flush()  # here, where a full disk or a closed pipe is still handled
        return result


@click.group(
    cls=_Subcommands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    epilog="Example:\n\n\b\n  cardtable tournament kaboo --bots heuristic random --out runs/one",
)
@click.version_option(cardtable.__version__, prog_name="cardtable")
@click.option(
    TRACEBACK, is_flag=True, expose_value=False, help="With any command: show where an error arose."
)
def cli() -> None:
    """Train, rate, watch and play agents for the card games kaboo, smallkaboo and kungfood."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit code. A mistake is one line on standard error."""
    given = sys.argv[1:] if arguments is None else arguments
    arguments = [argument for argument in given if argument != TRACEBACK]
    # For my_module:MyBot. Last, so that a stray file cannot stand in for a library.
    sys.path.append(os.getcwd())
    survive_any_encoding()
    with warnings.catch_warnings():
        warnings.showwarning = show_warning
        try:
            return cli.main(arguments or ["--help"], "cardtable", standalone_mode=False) or 0
        except _MISTAKES as error:
            if TRACEBACK in given:
                traceback.print_exception(error)
            return report(error)

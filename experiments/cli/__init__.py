"""The `cardtable` command. Each subcommand is the `command` of a module in this package."""

import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence

import click

import cardtable
from cardtable.core.text import printable
from experiments.extras import MissingExtraError

_INTERRUPTED = 130


class _Subcommands(click.Group):
    """Imports only the subcommand that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [found.name for found in pkgutil.iter_modules(__path__) if found.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(
    cls=_Subcommands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    epilog="Example:\n\n\b\n  cardtable tournament kaboo --bots heuristic random --out runs/first",
)
@click.version_option(cardtable.__version__, prog_name="cardtable")
def cli() -> None:
    """Train, rate, watch and play agents for the card games Kaboo and Kung Food."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit code. A mistake is one line on standard error."""
    arguments = sys.argv[1:] if arguments is None else arguments
    # For my_module:MyBot. Last, so that a stray file cannot stand in for a library.
    sys.path.append(os.getcwd())
    try:
        return cli.main(arguments or ["--help"], "cardtable", standalone_mode=False) or 0
    except click.Abort:
        return _fail("interrupted", _INTERRUPTED)
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (ValueError, MissingExtraError) as error:
        return _fail(str(error))


def _fail(message: str, code: int = 1) -> int:
    print(f"cardtable: {printable(' '.join(message.split()))}", file=sys.stderr)
    return code

"""`cardtable solve`."""

import tempfile
from pathlib import Path

import click

from agents.exact import Exploitability, solve
from cardtable.core.game import Rules
from experiments.cli._options import example, plays_a_game
from experiments.terminal import say


@click.command(
    epilog=example(
        "cardtable solve smallkaboo --out equilibrium.safetensors",
        "cardtable play smallkaboo --bots equilibrium.safetensors",
    )
)
@plays_a_game
@click.option("--target", default=1e-3, metavar="X", help="The exploitability at which to stop.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="equilibrium.safetensors",
    metavar="FILE",
    help="For the equilibrium, which is a bot like a weights file.",
)
def command(rules: Rules, target: float, out: Path) -> None:
    """Find an equilibrium of a small game for two players, by CFR.

    GAME must list its deals, as smallkaboo does.
    """
    out.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out.parent).close()  # fails now, and not after the work

    def report(iteration: int, result: Exploitability) -> None:
        say(
            f"{iteration:>6,} iterations: exploitability {result.exploitability:.6f}, "
            f"value for seat 0 {result.values[0]:+.4f}"
        )

    solve(rules, target, report).save(out)
    say(f"The equilibrium is in {out}")

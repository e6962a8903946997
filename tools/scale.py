"""How a tournament scales. Run `python -m tools.scale` on an idle machine.

Each figure is of the whole command, from its start to its report, with the code compiled already.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

import click
import psutil

from experiments.games import NAMES

_SAMPLE_SECONDS = 0.1


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak, of all its processes together


def measure(game: str, bots: tuple[str, str], games: int, workers: int) -> Cost:
    """The cost of a tournament of two bots at a table of two."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "experiments.cli", "tournament", game, "--players=2"]
        command += [f"--deals={games // 2}", f"--workers={workers}", f"--out={folder}"]
        started, peak = time.perf_counter(), 0
        with psutil.Popen([*command, "--bots", *bots], stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with contextlib.suppress(psutil.NoSuchProcess):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_info().rss for member in family))
                time.sleep(_SAMPLE_SECONDS)
        if process.returncode:
            raise click.ClickException(f"the tournament ended with code {process.returncode}")
        return Cost(time.perf_counter() - started, peak / 1e6)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--game", "names", type=click.Choice(NAMES), multiple=True, default=NAMES)
@click.option("--games", default=100_000, help="Of the fast bot; then ten times as many.")
@click.option("--slow-games", default=200, help="Of the slow bot, on one worker and on two.")
@click.option("--fast-bot", default="heuristic")
@click.option("--slow-bot", default="search")
def main(names: tuple[str, ...], games: int, slow_games: int, fast_bot: str, slow_bot: str) -> None:
    click.echo("| game | bots | games | workers | time | peak memory | against the row above |")
    click.echo("|---|---|--:|--:|--:|--:|---|")
    for game in names:
        for bots, runs in (
            ((fast_bot, "random"), [(games, 2), (10 * games, 2)]),
            ((slow_bot, fast_bot), [(slow_games, 1), (slow_games, 2)]),
        ):
            measure(game, bots, 2, 1)  # fills the cache
            before = None
            for count, workers in runs:
                cost = measure(game, bots, count, workers)
                click.echo(
                    f"| {game} | {', '.join(bots)} | {count:,} | {workers} | {cost.seconds:.1f} s "
                    f"| {cost.megabytes:.0f} MB | {_compare(cost, before) if before else ''} |"
                )
                before = cost


def _compare(cost: Cost, before: Cost) -> str:
    ratio = cost.seconds / before.seconds
    return f"{ratio:.1f} times as long" if ratio >= 1 else f"{1 / ratio:.2f} times as fast"


if __name__ == "__main__":
    main()

"""Results in a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table

from cardtable.core.text import printable
from experiments import terminal
from experiments.tournament.folder import OUTPUTS, SETTINGS
from experiments.tournament.output import phrases
from experiments.tournament.statistics.results import Results

# Apart, so that each fits in 80 columns.
_TABLES = (
    ("bot", "rating", "rating, 95%", "win rate", "win rate, 95%", "games"),
    ("bot", "adjusted win rate", "adjusted, 95%"),
    ("bot", "mean score", "shared wins", "turn limits", "no winner", "forfeits", "a decision"),
)
_MOST_PAIRED = 8  # more bots than these have their pairs in the report alone


def print_results(results: Results, brief: bool = False) -> None:
    """The ratings, and any forfeits. Unless `brief`, also the other figures and the files."""
    console, plan = terminal.console(), results.plan

    def say(text: str = "", style: str | None = None) -> None:
        console.print(text, style=style, soft_wrap=True)

    for forfeit in results.first_forfeits:
        say(f"{phrases.incident(plan, forfeit)}:", "bold red")
        say(textwrap.indent(phrases.traceback(forfeit), "    "))
        say(f"To save that game: {phrases.record_command(results, forfeit)}\n")
    say(f"{phrases.title(plan)}: {phrases.size(plan)}", "bold")
    wanted = [phrases.columns(results, columns) for columns in _TABLES]
    tables = [_figures(results, columns) for columns in wanted if columns != ["bot"]]
    if 2 < len(results.standings) <= _MOST_PAIRED:
        tables.append(_pairs(results))
    for table in tables[:1] if brief else tables:
        say()
        console.print(table)
    say(
        "\n".join(
            ["", phrases.scale(results), *phrases.adjustment(results), *phrases.verdicts(results)]
        )
    )
    if not brief:
        say(f"\nIn {printable(str(results.folder))}: {', '.join([*OUTPUTS, SETTINGS])}")


def _figures(results: Results, columns: Sequence[str]) -> Table:
    rows = ([phrases.COLUMNS[name](bot) for name in columns] for bot in results.standings)
    return _table(columns, rows)


def _pairs(results: Results) -> Table:
    def share(bot: str, other: str) -> str:
        estimate = results.pairs[bot, other].win_share if bot != other else None
        return phrases.percent(estimate.value) if estimate else phrases.NOTHING

    names = [standing.bot for standing in results.standings]
    rows = (
        [f"{rank} {bot}", *(share(bot, other) for other in names)]
        for rank, bot in enumerate(names, start=1)
    )
    return _table(["share of wins against", *map(str, range(1, len(names) + 1))], rows)


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), show_edge=False, pad_edge=False)
    table.add_column(columns[0], overflow="fold")
    for column in columns[1:]:
        table.add_column(column, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*row)
    return table

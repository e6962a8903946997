"""Results in words and as tables of text, for the terminal and the report."""

import itertools
import math
import shlex
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from rich import box
from rich.console import Console
from rich.table import Table

from cardtable.core.game import Rules
from cardtable.core.text import printable
from experiments import terminal
from experiments.tournament.chunk import Forfeit
from experiments.tournament.folder import OUTPUTS, SETTINGS, TRANSCRIPTS
from experiments.tournament.output.csv_files import changed_options
from experiments.tournament.plan import Kind, Plan
from experiments.tournament.statistics.bootstrap import Estimate
from experiments.tournament.statistics.results import Results, Standing

Cells: TypeAlias = list[list[str]]  # a header, and then the rows

NOTHING = "-"
_MOST_PAIRED = 8  # more bots than these have their pairs in the files alone

COLUMNS: dict[str, Callable[[Standing], str]] = {
    "bot": lambda bot: bot.bot,
    "rating": lambda bot: elo(bot.rating.value),
    "rating, 95%": lambda bot: span(bot.rating, elo),
    "win rate": lambda bot: percent(bot.win_rate.value),
    "win rate, 95%": lambda bot: span(bot.win_rate, percent),
    "adjusted win rate": lambda bot: percent(r.value) if (r := bot.adjusted_win_rate) else NOTHING,
    "adjusted, 95%": lambda bot: span(bot.adjusted_win_rate, percent),
    "games": lambda bot: f"{bot.games:,}",
    "mean score": lambda bot: _plus_minus(bot.mean_score),
    "shared wins": lambda bot: _count(bot.shared_wins),
    "turn limits": lambda bot: _count(bot.turn_limits),
    "no winner": lambda bot: _count(bot.no_winner),
    "forfeits": lambda bot: _count(bot.forfeits),
    "unusable replies": lambda bot: _count(bot.unusable_replies),
    "a decision": lambda bot: _duration(bot.seconds_per_decision),
}
# Apart, so that each fits in 80 columns.
_TABLES = (
    ("bot", "rating", "rating, 95%", "win rate", "win rate, 95%", "games"),
    ("bot", "adjusted win rate", "adjusted, 95%"),
    ("bot", "mean score", "shared wins", "turn limits", "no winner", "forfeits", "a decision"),
    ("bot", "unusable replies"),
)


def print_results(results: Results, brief: bool = False) -> None:
    """The ratings, and any forfeits. Unless `brief`, also the other figures and the files."""
    console, plan = terminal.console(), results.plan
    for forfeit in results.first_forfeits:
        console.print(forfeit_in_full(plan, forfeit, results.folder), style="red", soft_wrap=True)
    console.print(f"{title(plan.rules)}: {size(plan)}", style="bold", soft_wrap=True)
    tables = [figures(results.standings, columns) for columns in _TABLES]
    if 2 < len(results.standings) <= _MOST_PAIRED:
        tables.append(_pairs(results))
    for cells in tables[:1] if brief else tables:
        if len(cells[0]) > 1:
            console.print("", terminal_table(cells))
    lines = ["", scale(results), *verdicts(results)]
    if not brief:
        files = [*OUTPUTS, SETTINGS, *[TRANSCRIPTS] * plan.has(Kind.TEXT)]
        lines += ["", f"In {printable(str(results.folder))}: {', '.join(files)}"]
    console.print("\n".join(lines), soft_wrap=True)


def figures(standings: Sequence[Standing], columns: Iterable[str] = COLUMNS) -> Cells:
    return without_empty_columns(
        [list(columns), *([COLUMNS[name](bot) for name in columns] for bot in standings)]
    )


def without_empty_columns(cells: Cells) -> Cells:
    kept = [
        not at or set(rest) != {NOTHING} for at, (_, *rest) in enumerate(zip(*cells, strict=True))
    ]
    return [list(itertools.compress(row, kept)) for row in cells]


def terminal_table(cells: Cells) -> Table:
    (first, *others), *rows = cells
    table = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), show_edge=False, pad_edge=False)
    table.add_column(first, overflow="fold")
    for column in others:
        table.add_column(column, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*row)
    return table


def plain_table(cells: Cells) -> str:
    console = Console(width=1000, color_system=None, markup=False, emoji=False, force_jupyter=False)
    with console.capture() as captured:
        console.print(terminal_table(cells))
    return captured.get()


def _pairs(results: Results) -> Cells:
    def share(bot: str, other: str) -> str:
        estimate = results.pairs[bot, other].win_share if bot != other else None
        return percent(estimate.value) if estimate else NOTHING

    names = [standing.bot for standing in results.standings]
    rows = (
        [f"{rank} {bot}", *(share(bot, other) for other in names)]
        for rank, bot in enumerate(names, start=1)
    )
    return [["share of wins against", *map(str, range(1, len(names) + 1))], *rows]


def title(rules: Rules) -> str:
    game, options = rules.game, changed_options(rules)
    players = f"{options.pop('num_players')} players"
    changes = (f"{name}={value}" for name, value in options.items())
    return ", ".join(
        [f"{game.title} v{game.version}" if game.version else game.title, players, *changes]
    )


def size(plan: Plan) -> str:
    deals = f"{plan.deals:,} deal{'s' * (plan.deals > 1)}"
    return f"{deals} in {len(plan.seatings):,} seatings, {plan.games:,} games"


def scale(results: Results) -> str:
    zero = results.anchor or "the mean"
    return f"Ratings are Elo, with {zero} at 0. Among equals, a seat wins {percent(results.par)}."


def verdicts(results: Results) -> list[str]:
    """Which bots cannot be told apart, and how the games that were not simply won have counted."""
    said = _close_pairs(results)
    if results.no_winner:
        share = percent(results.no_winner / results.plan.games)
        said.append(f"Nobody won {share} of the games: in the ratings and pairs, those are draws.")
    said += forfeits(results.standings)
    plain = sum(standing.win_rate.width**2 for standing in results.standings)
    rates = [standing.adjusted_win_rate for standing in results.standings]
    if adjusted := sum(rate.width**2 for rate in rates if rate):
        said.append(
            "Adjusted win rates leave out the luck of the cards. "
            f"Their intervals are like those of {plain / adjusted:.1f} times the games."
        )
    return said


def forfeits(standings: Iterable[Standing]) -> list[str]:
    faulty = ", ".join(f"{bot.bot} ({bot.forfeits:,})" for bot in standings if bot.forfeits)
    return [f"Forfeits count as losses, and these bots have some: {faulty}."] if faulty else []


def _close_pairs(results: Results) -> list[str]:
    pairs = list(itertools.combinations((standing.bot for standing in results.standings), 2))
    close = {names: pair for names in pairs if not (pair := results.pairs[names]).told_apart}
    if len(close) > math.comb(_MOST_PAIRED, 2):
        return [f"{len(close):,} of the {len(pairs):,} pairs cannot be told apart: see pairs.csv."]
    return [
        f"{bot} and {other} cannot be told apart: the lead is {elo(pair.rating_lead.value)} Elo "
        f"(95%: {span(pair.rating_lead, elo)})."
        for (bot, other), pair in close.items()
    ] or ["Every two bots can be told apart: no lead's 95% interval includes 0."]


def incident(plan: Plan, forfeit: Forfeit) -> str:
    return (
        f"{plan.names[forfeit.bot]} {forfeit.cause.told}, and forfeited game {forfeit.game} "
        f"(seed {plan.deal_seed(forfeit.game)}, seat {forfeit.seat})"
    )


def traceback(forfeit: Forfeit) -> str:
    return "\n".join(map(printable, forfeit.traceback.split("\n")))


def record_command(folder: Path, forfeit: Forfeit) -> str:
    path = printable(str(folder))
    quoted = subprocess.list2cmdline([path]) if sys.platform == "win32" else shlex.quote(path)
    return f"cardtable record {quoted} --game {forfeit.game} --out game-{forfeit.game}.json"


def forfeit_in_full(plan: Plan, forfeit: Forfeit, folder: Path) -> str:
    return (
        f"{incident(plan, forfeit)}:\n{textwrap.indent(traceback(forfeit), '    ')}\n"
        f"To save that game: {record_command(folder, forfeit)}\n"
    )


def span(estimate: Estimate | None, shown: Callable[[float], str]) -> str:
    if estimate is None or math.isnan(estimate.width):
        return NOTHING
    return f"{shown(estimate.low)} to {shown(estimate.high)}"


def elo(rating: float) -> str:
    return f"{rating:z.0f}"


def percent(rate: float) -> str:
    """Only never is 0.0%, and only always is 100.0%."""
    if 0 < rate < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= rate < 1 else f"{rate:z.1%}"


def _count(count: int) -> str:
    return f"{count:,}" if count else NOTHING


def _plus_minus(estimate: Estimate | None) -> str:
    if estimate is None:
        return NOTHING
    margin = "" if math.isnan(estimate.width) else f" ± {estimate.width / 2:.1f}"
    return f"{estimate.value:z.1f}{margin}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    for unit, length in (("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * length:
            return f"{seconds / length:.3g} {unit}"
    return f"{seconds:,.2f} s"

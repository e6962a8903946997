"""Results in words and as tables of text, for the terminal, the report and the leaderboard."""

import itertools
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable

from cardtable.core.text import printable
from experiments.tournament.chunk import Forfeit
from experiments.tournament.output.csv_files import changed_options
from experiments.tournament.plan import Plan
from experiments.tournament.statistics.bootstrap import Estimate
from experiments.tournament.statistics.results import Results, Standing

FEW_DEALS = 30
NOTHING = "-"
_MOST_CLOSE_PAIRS = 28  # to be named one by one: all that eight bots can have

COLUMNS: dict[str, Callable[[Standing], str]] = {
    "bot": lambda standing: standing.bot,
    "rating": lambda standing: elo(standing.rating.value),
    "rating, 95%": lambda standing: span(standing.rating, elo),
    "win rate": lambda standing: percent(standing.win_rate.value),
    "win rate, 95%": lambda standing: span(standing.win_rate, percent),
    "adjusted win rate": lambda standing: _adjusted(standing, lambda rate: percent(rate.value)),
    "adjusted, 95%": lambda standing: _adjusted(standing, lambda rate: span(rate, percent)),
    "games": lambda standing: f"{standing.games:,}",
    "mean score": lambda standing: plus_minus(standing.mean_score),
    "shared wins": lambda standing: f"{standing.shared_wins:,}",
    "turn limits": lambda standing: f"{standing.turn_limits:,}",
    "no winner": lambda standing: f"{standing.no_winner:,}",
    "forfeits": lambda standing: f"{standing.forfeits:,}",
    "a decision": lambda standing: duration(standing.seconds_per_decision),
}


def columns(results: Results, wanted: Iterable[str] = COLUMNS) -> list[str]:
    """Games with no winner have a column if there are any, in place of an empty one if need be."""
    wanted = [name for name in wanted if results.plan.adjust_luck or "adjusted" not in name]
    if not results.no_winner:
        return [name for name in wanted if name != "no winner"]
    return [name for name in wanted if name != "shared wins" or results.shared_games]


def _adjusted(standing: Standing, shown: Callable[[Estimate], str]) -> str:
    return shown(standing.adjusted_win_rate) if standing.adjusted_win_rate else NOTHING


def title(plan: Plan) -> str:
    game = plan.rules.game
    options = changed_options(plan.rules)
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


def adjustment(results: Results) -> list[str]:
    """What taking out the luck of the cards has gained, if it was."""
    plain = sum(standing.win_rate.width**2 for standing in results.standings)
    rates = [standing.adjusted_win_rate for standing in results.standings]
    if not (adjusted := sum(rate.width**2 for rate in rates if rate)):
        return []
    return [
        "Adjusted win rates leave out the luck of the cards. "
        f"Their intervals are like those of {plain / adjusted:.1f} times the games."
    ]


def verdicts(results: Results) -> list[str]:
    """Which bots cannot be told apart, and what else a reader of the intervals should know."""
    if results.no_winner == results.plan.games:
        return ["Nobody won any game, so the ratings say nothing: they are the prior's alone."]
    said = [*_close_pairs(results), *_without_winner(results)]
    if faulty := [f"{bot.bot} ({bot.forfeits:,})" for bot in results.standings if bot.forfeits]:
        said.append(f"Forfeits count as losses, and these bots have some: {', '.join(faulty)}.")
    narrowest = min(standing.rating.width for standing in results.standings)
    if any(pair.rating_lead.width < narrowest / 2 for pair in results.pairs.values()):
        vaguest = max(results.standings, key=lambda standing: standing.rating.width)
        said.append(
            f"The doubt about {vaguest.bot} moves the mean, and so widens every interval. "
            "To avoid that, rate from another bot with --anchor."
        )
    if results.plan.deals < FEW_DEALS:
        said.append(f"With fewer than {FEW_DEALS} deals, the intervals are only rough.")
    return said


def _close_pairs(results: Results) -> list[str]:
    pairs = list(itertools.combinations((standing.bot for standing in results.standings), 2))
    close = {names: pair for names in pairs if not (pair := results.pairs[names]).told_apart}
    if len(close) > _MOST_CLOSE_PAIRS:
        return [f"{len(close):,} of the {len(pairs):,} pairs cannot be told apart: see pairs.csv."]
    return [
        f"{bot} and {other} cannot be told apart: the lead is {elo(pair.rating_lead.value)} Elo "
        f"(95%: {span(pair.rating_lead, elo)})."
        for (bot, other), pair in close.items()
    ] or ["Every two bots can be told apart: no lead's 95% interval includes 0."]


def _without_winner(results: Results) -> list[str]:
    if not results.no_winner:
        return []
    share = percent(results.no_winner / results.plan.games)
    return [
        f"Nobody won {share} of the games. Those lower the win rates, and the ratings omit them.",
        *(
            f"No game of {standing.bot} had a winner, so its rating says nothing."
            for standing in results.standings
            if standing.no_winner == standing.games
        ),
    ]


def incident(plan: Plan, forfeit: Forfeit) -> str:
    return (
        f"{plan.names[forfeit.bot]} {forfeit.cause.told}, and forfeited game {forfeit.game} "
        f"(seed {plan.deal_seed(forfeit.game)}, seat {forfeit.seat})"
    )


def traceback(forfeit: Forfeit) -> str:
    return "\n".join(map(printable, forfeit.traceback.split("\n")))


def record_command(results: Results, forfeit: Forfeit) -> str:
    path = printable(str(results.folder))
    folder = subprocess.list2cmdline([path]) if sys.platform == "win32" else shlex.quote(path)
    return f"cardtable record {folder} --game {forfeit.game} --out game-{forfeit.game}.json"


def span(estimate: Estimate, shown: Callable[[float], str]) -> str:
    return f"{shown(estimate.low)} to {shown(estimate.high)}"


def elo(rating: float) -> str:
    return f"{rating:z.0f}"


def percent(rate: float) -> str:
    """Only never is 0.0%, and only always is 100.0%."""
    if 0 < rate < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= rate < 1 else f"{rate:z.1%}"


def plus_minus(estimate: Estimate | None) -> str:
    if estimate is None:
        return NOTHING
    return f"{estimate.value:z.1f} ± {estimate.width / 2:.1f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    for unit, length in (("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * length:
            return f"{seconds / length:.3g} {unit}"
    return f"{seconds:,.2f} s"

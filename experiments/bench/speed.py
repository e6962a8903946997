"""Steps a second on each path that a user takes, beside whichever peers are installed."""

import contextlib
from functools import partial
from typing import Any

from rich import box
from rich.table import Table

import agents
from cardtable.core.game import Rules
from cardtable.gym_ids import LEARNERS_SETTINGS
from experiments.bench import ours, peers
from experiments.bench.timing import Contender, on_cores
from experiments.games import NAMES, rules_for
from experiments.terminal import console, progress_bar

BATCH, LARGE_BATCH, LEARNERS = 1024, 8192, 256


def report(turns: int, seconds: float) -> None:
    missing: list[str] = []
    with progress_bar() as bar, contextlib.ExitStack() as cleanup:
        task = bar.add_task("warming up", total=turns)
        others = _installed(peers.PEERS, missing)
        own = {
            rules.game.title: _installed(_paths(rules, cleanup), missing)
            for rules in (rules_for(name, {}) for name in NAMES)
        }
        everyone = [one for group in (*own.values(), others) for one in group.values()]
        for _ in range(turns):
            for contender in everyone:
                with on_cores(contender.cores):
                    contender.take_turn(seconds)
            bar.update(task, advance=1, description="timing")
    rivals = [name for name in (peers.PGX, peers.ENVPOOL) if name in others]
    speeds = table("", "steps/s", *(f"/ {name.split()[0]}" for name in rivals), "bytes observed")
    for title, group in *own.items(), ("", others):
        for name, one in group.items():
            ratios = (f"{one.ratio_to(others[rival]):.3g}" for rival in rivals)
            size = f"{one.observation_bytes:,}" if one.observation_bytes else ""
            speeds.add_row(
                f"{title}, {name}".lstrip(", "), f"{one.steps_a_second:,.0f}", *ratios, size
            )
    out = console()
    out.print(speeds)
    out.print("Default rules, four players and one core, unless the row says otherwise.")
    out.print("The peers play other games, mostly simpler ones.")
    if missing:
        absent = "; ".join(dict.fromkeys(missing))
        out.print(f'Not installed: {absent}. To add them: pip install ".[bench]"')


def _paths(rules: Rules, cleanup: contextlib.ExitStack) -> dict[str, Any]:
    game: Any = rules.game
    shown: dict[str, Any] = LEARNERS_SETTINGS
    two, policy = rules.replace(num_players=2), agents.Policy(ours.uniform_policy, **shown)
    floats = partial(ours.batch_play, rules, **shown)
    return {
        f"raw batch of {BATCH:,}": partial(ours.batch_play, rules, BATCH),
        "float and sensible batch": partial(floats, BATCH),
        "the same with skip_forced": partial(floats, BATCH, skip_forced=True),
        "the same, played by a Policy": partial(floats, BATCH, bot=policy, skip_forced=True),
        f"{LARGE_BATCH:,} floats, two threads": partial(floats, LARGE_BATCH, threads=2),
        "sb3_env, 2 players": partial(ours.learner, two, LEARNERS),
        "heuristic, whole games": partial(ours.whole_games, rules, 64, "heuristic"),
        "agent_iter loop": partial(ours.agent_loop, game.env),
        "Parallel loop, 2 players": partial(
            ours.parallel_loop, partial(game.make_parallel_env, num_players=2)
        ),
        "a seat's view, 2 players": partial(ours.views, two),
        "a hosted bot, 2 players": partial(ours.hosted, two, cleanup),
    }


def _installed(makers: dict[str, Any], missing: list[str]) -> dict[str, Contender]:
    found = {}
    for name, make in makers.items():
        try:
            # The threads and processes that it starts share its cores.
            with on_cores(getattr(make, "keywords", {}).get("threads", 1)):
                found[name] = make()
        except ImportError:
            missing.append(name)
    return found


def table(first: str, *others: str) -> Table:
    made = Table(first, box=box.MARKDOWN)
    for name in others:
        made.add_column(name, justify="right")
    return made

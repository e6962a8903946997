"""How far a tournament overlaps the calls of a language model, and what a seat's text costs."""

import tempfile
import time
import zlib
from collections.abc import Iterator

import agents
import kabooenv
from experiments.bench.timing import on_cores
from experiments.tournament import Settings, tournament

_LATENCY = 0.05  # seconds
_RULES = kabooenv.Rules(num_players=2)


def rows() -> Iterator[tuple[str, str]]:
    with on_cores(1):
        _calls_a_second(32, deals=1)  # compiles
        one, many = _calls_a_second(1, deals=3), _calls_a_second(32, deals=150)
        steps = [_milliseconds_a_step(rounds) for rounds in (10, 100)]
    model = f"Kaboo tournament, a mock model of {1000 * _LATENCY:.0f} ms"
    yield f"{model}, `concurrency=1`", f"{one:.1f} calls a second"
    yield f"{model}, `concurrency=32`", f"{many:.0f} calls a second, {many / one:.1f} times as many"
    yield (
        "`env.clone().seat(a).text()`, in 10 and 100 rounds",
        "{:.2f} and {:.2f} ms".format(*steps),
    )


def _calls_a_second(concurrency: int, deals: int) -> float:
    """Over the whole tournament, its start and its report included."""
    calls: list[None] = []

    def complete(prompt: str) -> str:
        time.sleep(_LATENCY)
        calls.append(None)
        choices = prompt.rpartition("one of: ")[2].split(", ")
        return f"Answer: {choices[zlib.crc32(prompt.encode()) % len(choices)]}"

    bots = [agents.TextBot(complete, concurrency=concurrency), "heuristic"]
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        tournament(Settings(_RULES, bots, deals, folder, workers=1))
        return len(calls) / (time.perf_counter() - began)


def _milliseconds_a_step(rounds: int) -> float:
    env = kabooenv.env(num_players=2, rounds=rounds)
    env.reset(seed=0)
    bot, seconds = agents.load("heuristic", env.rules), 0.0
    while env.outcome is None:
        began = time.process_time()
        (seat := env.clone().seat(env.agent_selection)).text()
        seconds += time.process_time() - began
        env.step(bot.act(seat))
    return 1000 * seconds / len(env.history)

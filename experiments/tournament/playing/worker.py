"""What runs in a worker, which keeps its referee from one chunk to the next."""

import threading
import time

from experiments.tournament.chunk import Chunk
from experiments.tournament.plan import Plan
from experiments.tournament.playing.installed import check_code
from experiments.tournament.referee import Referee

_idle: dict[str, list[Referee]] = {}  # by the plan's token; a Dask worker has several threads
_lock = threading.Lock()


def play_chunk(
    plan: Plan, deals: range, code: dict[str, str], stored: Chunk | None = None
) -> tuple[Chunk, float]:
    """The results of some deals, unless they are `stored`, and the seconds that they took."""
    check_code(plan.rules, code)
    with _lock:
        idle = _idle.setdefault(plan.token, [])
        referee = idle.pop() if idle else None
    referee = referee or Referee(plan)
    started = time.perf_counter()
    try:
        chunk = stored or referee.play(deals)
        if plan.adjust_luck:
            referee.measure_luck(chunk)
    except BaseException:
        referee.close()
        raise
    with _lock:
        if _idle.get(plan.token) is idle:
            idle.append(referee)
        else:  # the tournament was stopped meanwhile
            referee.close()
    return chunk, time.perf_counter() - started


def dismiss(token: str) -> None:
    """Ends the processes of the users' bots of a tournament."""
    with _lock:
        for referee in _idle.pop(token, []):
            referee.close()

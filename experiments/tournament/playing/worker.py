"""What runs in a worker, which keeps its referee from one chunk to the next."""

import threading
import time

import cardtable
from experiments.tournament.playing.chunk import Chunk
from experiments.tournament.playing.referee import Referee
from experiments.tournament.scheduling.plan import Plan

_idle: dict[str, list[Referee]] = {}  # by the plan's id; a Dask worker has several threads
_lock = threading.Lock()


def play_chunk(plan: Plan, deals: range, version: str) -> tuple[Chunk, float]:
    """The results of some deals, and the seconds that they took."""
    if version != cardtable.__version__:
        raise ValueError(f"a worker has cardtable {cardtable.__version__}, and must have {version}")
    with _lock:
        idle = _idle.setdefault(plan.id, [])
        referee = idle.pop() if idle else None
    referee = referee or Referee(plan)
    started = time.perf_counter()
    try:
        chunk = referee.play(deals)
    except BaseException:
        referee.close()
        raise
    with _lock:
        if _idle.get(plan.id) is idle:
            idle.append(referee)
        else:  # the tournament was stopped meanwhile
            referee.close()
    return chunk, time.perf_counter() - started


def dismiss(plan_id: str) -> None:
    """Ends the processes of the users' bots of a tournament."""
    with _lock:
        for referee in _idle.pop(plan_id, []):
            referee.close()

"""Timing contenders in turns, so that a slow spell of the machine hits them all alike."""

import contextlib
import os
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field


@dataclass
class Contender:
    observation_bytes: int
    play: Callable[[], int]  # plays a little, and returns its steps
    cores: int = 1
    steps: list[float] = field(default_factory=list)  # a second, in each turn
    clock: Callable[[], float] = time.perf_counter  # its own, if only a part of `play` is timed

    @property
    def steps_a_second(self) -> float:
        return statistics.median(self.steps)

    def take_turn(self, seconds: float) -> None:
        steps, began = 0, self.clock()
        while (elapsed := self.clock() - began) < seconds or not steps:
            steps += self.play()
        self.steps.append(steps / elapsed)

    def ratio_to(self, other: "Contender") -> float:
        """The median over turns, since neighbours in time share the machine's mood."""
        pairs = zip(self.steps, other.steps, strict=True)
        return statistics.median(own / theirs for own, theirs in pairs)


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Pins this thread, and those that it starts meanwhile, where the system allows that."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)

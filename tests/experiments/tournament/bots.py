"""Users' bots, good and bad."""

import ctypes
import gc
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numba
import numpy as np

from cardtable.core.state_array import StateArray

HOSTILE = "<script>alert(1)</script> \x1b[2J [bold]=1+1"


def first(seat):
    return seat.legal_actions[0]


def dice(seat):
    """Uses every source of chance that a tournament promises to make repeatable."""
    draw = random.getrandbits(16) + np.random.randint(2**16) + hash("salted")
    return seat.legal_actions[draw % len(seat.legal_actions)]


def slow_dice(seat):
    time.sleep(0.002)
    return dice(seat)


def entropy(seat):
    return random.SystemRandom().choice(seat.legal_actions)


class Forgetful:
    """Raises if it is ever shown a second game, or a second seat."""

    def __init__(self):
        self.index, self.moves = None, -1

    def act(self, seat):
        moves = seat.world().games["moves"][0]
        assert self.index in (None, seat.index)
        assert moves > self.moves
        self.index, self.moves = seat.index, moves
        return first(seat)


def spy(seat):
    """Writes down every game that its process holds."""
    with Path(os.environ["BOT_NOTES"]).open("a") as notes:
        for found in gc.get_objects():
            if type(found) is StateArray:
                print(found.games.tobytes().hex(), file=notes)
    return first(seat)


def chatty(seat):
    print("thinking aloud")
    os.write(1, b"straight to the descriptor\n")
    assert sys.stdin.read() == ""
    return first(seat)


@numba.njit
def _lowest(mask):
    return mask.argmax()


def compiles(seat):
    """Holds Numba's lock for longer than any limit in the tests, as a long compilation would."""
    if not _lowest.signatures:
        with numba.core.compiler_lock.global_compiler_lock:
            time.sleep(2)
    return _lowest(seat.observation["action_mask"])


def killed_once(seat):
    notes = Path(os.environ["BOT_NOTES"])
    if not notes.exists():
        notes.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return first(seat)


def _in_seat_1(fault):
    return lambda seat: fault(seat) if seat.index == 1 else first(seat)


@_in_seat_1
def raises(seat):
    raise KeyError(HOSTILE)


@_in_seat_1
def exits(seat):
    sys.exit(0)


@_in_seat_1
def illegal(seat):
    mask = seat.observation["action_mask"]
    action = mask.argmin()
    mask[:] = 1
    return action


@_in_seat_1
def answers_in_words(seat):
    return "pass"


@_in_seat_1
def loops(seat):
    while True:
        pass


@_in_seat_1
def ignores_the_alarm(seat):
    try:
        time.sleep(60)
    except BaseException:
        return first(seat)


@_in_seat_1
def hangs_in_c(seat):
    return sum(range(10**15))


@_in_seat_1
def ends_its_process(seat):
    os._exit(0)


@_in_seat_1
def segfaults(seat):
    ctypes.string_at(0)


@_in_seat_1
def always_killed(seat):
    os.kill(os.getpid(), signal.SIGKILL)


class CannotBeMade:
    def __init__(self):
        raise OSError("no model file")

    def act(self, seat):
        return first(seat)


def starts_children(seat):
    """A program, and a copy of itself, neither of which would end for a long time."""
    notes = Path(os.environ["BOT_NOTES"])
    if not notes.exists():
        program = subprocess.Popen(["sleep", "600"]).pid
        if not (copy := os.fork()):
            time.sleep(600)
            os._exit(0)
        notes.write_text(f"{os.getpid()} {program} {copy}")
    return first(seat)


def imports_torch_late(seat):
    draw = random.getrandbits(16)
    import torch

    draw += random.getrandbits(16) + int(torch.randint(2**16, ()))
    return seat.legal_actions[draw % len(seat.legal_actions)]


class Reads:
    """Notes the text of each question, but only at the next one."""

    def __init__(self):
        self.kept = None

    def act(self, seat):
        if self.kept:
            with open(os.environ["BOT_NOTES"], "a") as notes:
                print(ascii(self.kept.text()), file=notes)
        self.kept = seat
        return seat.legal_actions[0]

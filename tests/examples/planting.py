"""Faults planted in the source of Kuhn poker. As a program, prints what is said of each.

Run it with NUMBA_DISABLE_JIT=1, so that no copy has to be compiled.
"""

import contextlib
import importlib
import json
import sys
import tempfile
from pathlib import Path

from cardtable.testing import check_game
from tests.examples.installing import KUHN, on_the_path


def with_prune(body):
    return "ANTE = 1\n", f"ANTE = 1\ndef prune(state, setup, mask, remembers):\n    {body}\n"


# What is said of a fault: the text that it replaces, and its own.
FAULTS = {
    "it asks seat 2": ("seat = left_of(setup, state.asked, 1)", "seat = state.asked + 1"),
    "has no legal action": ("mask[Action.BET] = 1", "mask[Action.BET] = not state.bettors"),
    "must write only 0 and 1": ("mask[Action.BET] = 1", "mask[Action.BET] = 2"),
    "has not ended in 500 steps": ("if includes(state.bettors, seat):", "if False:"),
    "must set state.scored": ("    state.scored = True\n", ""),
    "no seat of the table": ("    state.scored = True", "    state.scored, state.winners = 1, 4"),
    "do not add up to 0": ("float(state.scores[seat])", "max(0.0, state.scores[seat])"),
    "ended_by is 3, which endings lacks": ("SHOWDOWN = 2", "SHOWDOWN = 3"),
    "the same seed and actions gave another game": (
        "    reseed(state, seed)\n    for card",
        "    reseed(state, np.uint64(np.random.randint(2**31)))\n    for card",
    ),
    "every seed deals the same cards": ("    reseed(state, seed)\n    for card", "    for card"),
    "stack ignores its deck": ("state.cards[place] = deck[place]", "pass"),
    "the section position goes from 0 to 1": ("position + seat] = 1", "position + seat] = 2"),
    "raised IndexError": ("setup.at.position + seat]", "setup.at.position + seat + 1]"),
    "in cards, the observation of player_0 is not the full one": (
        "if reveal or knows(state, seat, holder):",
        "if True:",
    ),
    "redeal changes the observation of seat": (
        "places] = includes(state.bettors, holder)",
        "places] = state.cards[holder] > state.cards[seat]",
    ),
    "redeal changes the view of seat": ("if reveal or engine.knows(", "if True or engine.knows("),
    "redeal changes the action_mask of seat": (
        "mask[Action.PASS] = mask[Action.BET] = 1",
        "mask[Action.PASS], mask[Action.BET] = 1, state.cards[setup.players] > 0",
    ),
    "prune leaves no action": with_prune("mask[:] = 0"),
    "prune adds an illegal action": with_prune("mask[0] = 2"),
    "redeal changes the sensible actions of seat": with_prune("mask[0] = state.cards[0] > 0"),
    "sampled worlds differ in state.cards": ("state.cards[holder] = unseen[count]", "pass"),
    "sampled worlds differ in state.rng": ("seed)\n    seen", "seed ^ state.rng)\n    seen"),
    "one world for every seed": ("    shuffle(state, unseen[:count])\n", ""),
    "the batch and the environment differ in their rewards": (
        '    """Kuhn poker for PettingZoo."""',
        "    def step(self, action):\n        super().step(action)\n        self._clear_rewards()",
    ),
    "its record replays as another game": (
        '    """Kuhn poker for PettingZoo."""',
        "    def record(self):\n        self.history.pop()\n        return super().record()",
    ),
    "pickle of the environment has other rules": (
        "    def card_number(",
        "    def options(self):\n        return {'bet': 2}\n\n    def card_number(",
    ),
    "view.asked must be 1, and is 0": ("relative(seat, state.asked, players)", "int(state.asked)"),
    "options {'num_players': 8}": ("MAX_CARDS = MAX_PLAYERS + 1", "MAX_CARDS = MAX_PLAYERS"),
}


@contextlib.contextmanager
def planted(*changes):
    """A copy of the package on the path, in which each pair's first text became its second."""
    sources = {path.name: path.read_text("utf-8") for path in (KUHN / "kuhnenv").glob("*.py")}
    for old, new in changes:
        assert sum(source.count(old) for source in sources.values()) == 1, old
        sources = {name: source.replace(old, new) for name, source in sources.items()}
    with tempfile.TemporaryDirectory() as folder, on_the_path(folder):
        Path(folder, "kuhnenv").mkdir()
        for name, source in sources.items():
            Path(folder, "kuhnenv", name).write_text(source, "utf-8")
        importlib.invalidate_caches()
        yield Path(folder)


def verdict(*changes):
    with planted(*changes):
        try:
            check_game(importlib.import_module("kuhnenv").GAME, max_steps=500)
        except AssertionError as error:
            return str(error)
    return "sound"


if __name__ == "__main__":
    verdicts = {said: verdict(change) for said, change in FAULTS.items()}
    json.dump({"sound": verdict(), **verdicts}, sys.stdout)

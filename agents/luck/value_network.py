"""Each seat's chance of winning at the start of a turn, as seen with every hand face up.

One layer reads each seat's features. A second reads that beside the mean of the other seats, and
scores the seat. A softmax over the scores makes the chances, with 0 as the score of nobody winning.
"""

from pathlib import Path
from typing import Any

import numpy as np

from agents.arithmetic import decay
from agents.network.layers import add_inputs, dense, logit, relu
from agents.network.weights import for_table, read_tensors
from cardtable.compiler import Array, Record, compiled, record, scratch
from cardtable.core.game import Rules
from cardtable.core.players import MAX_PLAYERS

FORMAT, VERSION = "cardtable-luck", 1
FEATURES, SEAT, TABLE = 112, 96, 48  # widths
_SEAT_CELLS = MAX_PLAYERS * SEAT

WEIGHTS = record(
    seat=(np.float32, (FEATURES + 1, SEAT)),
    table=(np.float32, (2 * SEAT + 1, TABLE)),
    score=(np.float32, (TABLE + 1, 1)),
)


def read_weights(path: Path, rules: Rules) -> Array:
    tensors, _ = read_tensors(path, FORMAT, VERSION, rules, any_version=True)
    return for_table(tensors, WEIGHTS, rules)


@compiled
def win_chances(state: Record, setup: Record, model: Any, weights: Record, out: Array) -> None:
    """Writes a chance for each seat."""
    seats, total = scratch(_SEAT_CELLS, np.float32), scratch(SEAT, np.float32)
    for seat in range(setup.players):
        features, own = scratch(FEATURES, np.float32), seats[seat * SEAT : (seat + 1) * SEAT]
        model.value_features(state, setup, seat, features)
        dense(weights.seat, features, 1.0, own)
        relu(own)
        for at in range(SEAT):
            total[at] += own[at]
    best = 0.0
    for seat in range(setup.players):
        others, hidden = scratch(SEAT, np.float32), scratch(TABLE, np.float32)
        own = seats[seat * SEAT : (seat + 1) * SEAT]
        for at in range(SEAT):
            others[at] = total[at] - own[at]
        dense(weights.table, own, 1.0, hidden)
        add_inputs(weights.table, SEAT, others, 1 / (setup.players - 1), hidden)
        out[seat] = logit(weights.score, hidden)
        best = max(best, out[seat])
    whole = decay(best)
    for seat in range(setup.players):
        out[seat] = decay(best - out[seat])
        whole += out[seat]
    for seat in range(setup.players):
        out[seat] /= whole

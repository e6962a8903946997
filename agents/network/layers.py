"""The layers of the network, and its forward pass on NumPy arrays.

It runs one decision at a time in compiled code. That is as quick as a matrix product at this size,
and its sums come in one order, so a choice never depends on which games share a batch.
`experiments.training.network` is the same network in torch.
"""

from typing import Any

import numpy as np

from agents.network.features import FIRST_ITEM, FIRST_SEAT, FIXED, MOST_ITEMS, PRIVILEGED, SCALE
from cardtable.compiler import Array, Record, compiled, inlined, record, scratch
from cardtable.core.players import MAX_PLAYERS

ITEM, SEAT, TRUNK, HEAD, CRITIC = 64, 64, 192, 48, 96  # widths
POOLED = 3 * SEAT  # the own seat, and the mean and the maximum of the others
HELD_SCALE = 0.25  # of the sum of a seat's items, to keep it near the size of one
_MOST_INPUTS = 256  # of any layer, with three to spare
_ITEM_CELLS, _SEAT_CELLS = MOST_ITEMS * ITEM, MAX_PLAYERS * SEAT


def shapes(features: np.dtype[Any]) -> dict[str, tuple[int, int]]:
    """The inputs and outputs of each layer."""
    table, seat, item = (features[part].shape[-1] for part in ("table", "seats", "items"))
    return {
        "item": (item, ITEM),
        "seat": (seat + ITEM, SEAT),
        "trunk": (table + POOLED, TRUNK),
        "core": (TRUNK, TRUNK),
        "fixed_logits": (TRUNK, FIXED),
        "context": (TRUNK, HEAD),
        "seat_head": (SEAT, HEAD),
        "item_head": (ITEM, HEAD),
        "seat_logit": (HEAD, 1),
        "item_logit": (HEAD, 1),
        "critic": (TRUNK + PRIVILEGED, CRITIC),
        "value": (CRITIC, 1),
    }


def weights_record(features: np.dtype[Any]) -> np.dtype[Any]:
    """A layer is a matrix with a row for each input, and a last row of biases."""
    layers = shapes(features).items()
    return record(
        **{name: (np.float32, (inputs + 1, outputs)) for name, (inputs, outputs) in layers}
    )


@inlined
def add_inputs(layer: Array, first: int, inputs: Array, factor: float, out: Array) -> None:
    """Half of the inputs are 0. The others are listed with no branch, and added four at a time."""
    listed, count = scratch(_MOST_INPUTS, np.uint8), 0
    for at in range(len(inputs)):
        listed[np.uintp(count)] = at
        count += inputs[at] != 0
    for at in range(0, count, 4):
        a, row_a = term(inputs, first, listed[at], factor)
        b, row_b = term(inputs, first, listed[at + 1], factor * (at + 1 < count))
        c, row_c = term(inputs, first, listed[at + 2], factor * (at + 2 < count))
        d, row_d = term(inputs, first, listed[at + 3], factor * (at + 3 < count))
        for to in range(layer.shape[1]):
            half = a * layer[row_a, to] + b * layer[row_b, to]
            out[to] += half + (c * layer[row_c, to] + d * layer[row_d, to])


@inlined
def term(inputs: Array, first: int, at: int, factor: float) -> tuple[Any, Any]:
    """The value of an input, and its row of the layer."""
    return np.float32(inputs[np.uintp(at)] * factor), np.uintp(first + at)


@inlined
def add_biases(layer: Array, out: Array) -> None:
    for column in range(layer.shape[1]):
        out[column] += layer[layer.shape[0] - 1, column]


@inlined
def dense(layer: Array, inputs: Array, factor: float, out: Array) -> None:
    add_inputs(layer, 0, inputs, factor, out)
    add_biases(layer, out)


@inlined
def relu(values: Array) -> None:
    for at in range(len(values)):
        values[at] = max(values[at], np.float32(0))


@inlined
def logit(layer: Array, hidden: Array) -> float:
    """A layer with one output, after a ReLU."""
    total = layer[len(hidden), 0]
    for at in range(len(hidden)):
        total += max(hidden[at], np.float32(0)) * layer[at, 0]
    return total


@compiled
def forward(weights: Record, features: Record, logits: Array) -> None:
    """Writes the logit of each allowed choice over zeros."""
    items, seats = scratch(_ITEM_CELLS, np.float32), scratch(_SEAT_CELLS, np.float32)
    core = scratch(TRUNK, np.float32)
    read_items_and_seats(weights, features, items, seats)
    read_table(weights, features, seats, core)
    dense(weights.fixed_logits, core, 1.0, logits)
    context = scratch(HEAD, np.float32)
    dense(weights.context, core, 1.0, context)
    for seat in range(features.seat_count):
        about_seat = scratch(HEAD, np.float32)
        dense(weights.seat_head, seats[seat * SEAT : (seat + 1) * SEAT], 1.0, about_seat)
        add_to(about_seat, context)
        logits[FIRST_SEAT + seat] = logit(weights.seat_logit, about_seat)
        for at in range(features.item_count):
            if features.holders[at] == seat and features.allowed[FIRST_ITEM + at]:
                about_item = scratch(HEAD, np.float32)
                dense(weights.item_head, items[at * ITEM : (at + 1) * ITEM], 1.0, about_item)
                add_to(about_item, about_seat)
                logits[FIRST_ITEM + at] = logit(weights.item_logit, about_item)


@compiled
def value(weights: Record, features: Record) -> float:
    """The critic's estimate of the rewards to come. It reads the privileged features too."""
    items, seats = scratch(_ITEM_CELLS, np.float32), scratch(_SEAT_CELLS, np.float32)
    core, critic = scratch(TRUNK, np.float32), scratch(CRITIC, np.float32)
    read_items_and_seats(weights, features, items, seats)
    read_table(weights, features, seats, core)
    dense(weights.critic, core, 1.0, critic)
    add_inputs(weights.critic, TRUNK, features.privileged, 1 / SCALE, critic)
    return logit(weights.value, critic)


@inlined
def add_to(total: Array, values: Array) -> None:
    for at in range(len(total)):
        total[at] += values[at]


@compiled
def read_items_and_seats(weights: Record, features: Record, items: Array, seats: Array) -> None:
    for seat in range(features.seat_count):
        held, out = scratch(ITEM, np.float32), seats[seat * SEAT : (seat + 1) * SEAT]
        for at in range(features.item_count):
            if features.holders[at] == seat:
                item = items[at * ITEM : (at + 1) * ITEM]
                dense(weights.item, features.items[at], 1 / SCALE, item)
                relu(item)
                add_to(held, item)
        dense(weights.seat, features.seats[seat], 1 / SCALE, out)
        add_inputs(weights.seat, features.seats.shape[1], held, HELD_SCALE, out)
        relu(out)


@compiled
def read_table(weights: Record, features: Record, seats: Array, core: Array) -> None:
    pooled, trunk = scratch(POOLED, np.float32), scratch(TRUNK, np.float32)
    for at in range(SEAT):
        pooled[at] = seats[at]
        for seat in range(1, features.seat_count):
            pooled[SEAT + at] += seats[seat * SEAT + at] / (features.seat_count - 1)
            pooled[2 * SEAT + at] = max(pooled[2 * SEAT + at], seats[seat * SEAT + at])
    dense(weights.trunk, features.table, 1 / SCALE, trunk)
    add_inputs(weights.trunk, len(features.table), pooled, 1.0, trunk)
    relu(trunk)
    dense(weights.core, trunk, 1.0, core)
    relu(core)
    add_to(core, trunk)

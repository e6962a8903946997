"""A step of the observation as the first release had it. The table of moves leads here."""

import numpy as np

from cardtable.compiler import Record, inlined, record
from cardtable.core.layout import BASE
from cardtable.core.players import all_seats
from kabooenv.engine.cards import MAX_CARDS
from kabooenv.engine.state import Setup, State

_ROWS = 64
SKETCH = record(
    looks=(np.uint8, _ROWS),
    seen_by=(np.uint8, _ROWS),
    notes=(np.uint8, _ROWS),
    passed=(np.int8, (_ROWS, 2)),
    private=(np.uint8, _ROWS),  # whether the seat knows it, and `state.stock` still counts it
)


@inlined
def sketch_cards(state: State, setup: Setup, seat: int, reveal: bool, sketch: Record) -> None:
    """The casts keep the arithmetic narrow, so that many cards fit in one instruction."""
    everyone, viewer, revealed = all_seats(setup), np.uint8(1 << seat), np.uint8(0xFF * reveal)
    # Times this, a set of seats is written twice in a row, with the viewer in the second byte.
    turn = np.uint16((1 + (1 << setup.players)) << 8 - seat)
    for card in range(MAX_CARDS):
        known, looks = state.seen[card] & viewer != 0, 1 + state.face[card]
        sketch.looks[card] = looks if known else looks & revealed
        sketch.private[card] = state.in_stock[card] if known else 0
        sketch.seen_by[card] = np.uint16((state.seen[card] & everyone) * turn) >> 8 & everyone
        flags = state.kept[card] + 2 * state.in_stock[card] + 4 * (state.called_with[card] > 0)
        sketch.notes[card] = 1 + 8 * (1 + state.ceiling[card]) + flags
        sketch.passed[card, 0] = state.passed[card] % BASE
        sketch.passed[card, 1] = state.passed[card] // BASE

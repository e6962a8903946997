"""`observation="float"` from memory (K20): the table, and where each card came from."""

from cardtable.compiler import Array, Record, compiled, scratch
from cardtable.compiler.vectors import LANES, load
from cardtable.core.bits import put_one_hot
from cardtable.layout import SectionSpec
from kabooenv.engine import float_table
from kabooenv.engine.memory import Notes, came_from, recall_rows
from kabooenv.engine.slots import ROWS
from kabooenv.engine.state import Setup, State


def sections(setup: Record) -> list[SectionSpec]:
    shape = int(setup.players), int(setup.slots), int(setup.places) + 1
    meaning = "the raw `came_from` less 1, one-hot; all 0 where that is 0"
    return [*float_table.sections(setup), SectionSpec("came_from", shape, 0, 1, meaning)]


@compiled
def observe(
    state: State, setup: Setup, seat: int, reveal: bool, out: Array, notes: Notes, all_known: bool
) -> None:
    rows, width = scratch(1, ROWS)[0], setup.places + 1
    recall_rows(state, setup, seat, reveal, notes, all_known, rows)
    counts = float_table.count_shown(setup, rows)
    at = float_table.observe_table(state, setup, seat, rows, counts, reveal, out)
    for first in range(0, setup.places, LANES):
        origins = came_from(state, notes, seat, load(rows.cards, first, LANES))
        put_one_hot(out, at + first * width - 1, width, origins)

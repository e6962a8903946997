"""`observation="float"` from memory (K20): the table, and where each card came from."""

from cardtable.compiler import Array, Record, compiled
from cardtable.compiler.vectors import LANES
from cardtable.core.layout import SectionSpec
from kabooenv.engine import float_table
from kabooenv.engine.memory import Notes, came_from, faces_shown
from kabooenv.engine.slots import cards_at, places_of_rows
from kabooenv.engine.state import Setup, State


def sections(setup: Record) -> list[SectionSpec]:
    shape = int(setup.players), int(setup.slots), int(setup.places) + 1
    meaning = "the raw `came_from` less 1, one-hot; all 0 where that is 0"
    return [*float_table.sections(setup), SectionSpec("came_from", shape, 0, 1, meaning)]


@compiled
def observe(
    state: State, setup: Setup, seat: int, reveal: bool, out: Array, notes: Notes, all_known: bool
) -> None:
    faces = faces_shown(state, notes, seat, all_known)
    at = float_table.observe_table(state, setup, seat, faces, reveal, out)
    for first in range(0, setup.places, LANES):
        origins = came_from(state, notes, seat, cards_at(state, places_of_rows(setup, seat, first)))
        for row in range(min(setup.places - first, LANES)):
            if origins[row]:
                out[at + (first + row) * (setup.places + 1) + origins[row] - 1] = 1

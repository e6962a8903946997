"""K20 for people: a view with only the faces that the observation shows."""

import dataclasses

from cardtable.compiler import Array
from kabooenv.engine.observation import SlotColumn
from kabooenv.view import UNSEEN, View


def forget(view: View, slots: Array | None) -> View:
    """`slots` is that section of the observation. With None, not even the held card is left."""

    def face(places: int, slot: int, code: str | None) -> str | None:
        is_shown = slots is not None and slots[places, slot, SlotColumn.RANK]
        return code if is_shown or code is None else UNSEEN

    faces = tuple(
        tuple(face(places, slot, code) for slot, code in enumerate(hand))
        for places, hand in enumerate(view.slots)
    )
    held = view.held and UNSEEN if slots is None else view.held
    return dataclasses.replace(view, slots=faces, held=held)

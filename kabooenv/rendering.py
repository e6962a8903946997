"""Kaboo's words and art, under the names of `cardtable.rendering.Rendering`."""

from kabooenv.drawing import draw
from kabooenv.narration import narrate, narrate_deal, single_round
from kabooenv.primer import primer
from kabooenv.wording import choice, question, status, table

__all__ = [
    "choice",
    "draw",
    "narrate",
    "narrate_deal",
    "primer",
    "question",
    "single_round",
    "status",
    "table",
]

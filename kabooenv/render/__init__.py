"""Kaboo's words and art, under the names of `cardtable.render.screen.Rendering`."""

from kabooenv.render.drawing import draw
from kabooenv.render.narration import narrate, narrate_deal, single_round
from kabooenv.render.primer import primer
from kabooenv.render.text import choice, forget, is_tedious, question, status, table

__all__ = [
    "choice",
    "draw",
    "forget",
    "is_tedious",
    "narrate",
    "narrate_deal",
    "primer",
    "question",
    "single_round",
    "status",
    "table",
]

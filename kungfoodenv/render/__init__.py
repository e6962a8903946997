"""Kung Food's words and art, under the names of `cardtable.render.screen.Rendering`."""

from kungfoodenv.render.drawing import draw
from kungfoodenv.render.narration import narrate, narrate_deal, single_round
from kungfoodenv.render.primer import primer
from kungfoodenv.render.text import choice, question, status, table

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

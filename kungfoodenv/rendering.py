"""Kung Food's words and art, under the names of `cardtable.rendering.Rendering`."""

from kungfoodenv.drawing import draw
from kungfoodenv.narration import narrate, narrate_deal, single_round
from kungfoodenv.primer import primer
from kungfoodenv.wording import choice, question, status, table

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

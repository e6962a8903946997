"""What the bots know about Kaboo, and their versions."""

from pathlib import Path

from agents.description import Description, Heuristic, Luck, Network, Random, Search
from agents.kaboo import features, features_v2, heuristic, luck_model, parameters, search_model
from kabooenv import kaboo_v0

_FILES = Path(__file__).parent
_HEURISTIC = Heuristic(heuristic, parameters.PARAMETERS, parameters.PLAIN)

V0 = Description(
    kaboo_v0.GAME,
    bots={
        "random-v0": Random(),
        "heuristic-v0": _HEURISTIC,
        "search-v0": Search(
            _HEURISTIC, search_model, _FILES / "value-v0.safetensors", search_model.budget
        ),
        "ppo-v0": Network(_FILES / "ppo-v0.safetensors"),
    },
    encoders=(features, features_v2),
    luck=Luck(luck_model, _FILES / "luck-v0.safetensors", luck_model.lookahead),
)
DESCRIPTIONS = (V0,)

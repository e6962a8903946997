"""What the bots know about Kaboo, and their versions."""

from pathlib import Path

from agents.description import Description, Heuristic, Luck, Network, NetworkSearch, Random, Search
from agents.kaboo import features, features_v2, heuristic, luck_model, parameters, search_model
from kabooenv import kaboo_v0, smallkaboo_v0

_FILES = Path(__file__).parent
_HEURISTIC = Heuristic(heuristic, parameters.PARAMETERS, parameters.PLAIN)
_PPO_V1 = Network(_FILES / "ppo-v1.safetensors")

V0 = Description(
    kaboo_v0.GAME,
    bots={
        "random-v0": Random(),
        "heuristic-v0": _HEURISTIC,
        "search-v0": Search(
            _HEURISTIC, search_model, _FILES / "value-v0.safetensors", search_model.budget
        ),
        "ppo-v0": Network(_FILES / "ppo-v0.safetensors"),
        "search-v1": NetworkSearch(
            _PPO_V1, search_model, _FILES / "belief-v1.safetensors", search_model.network_budget
        ),
        "ppo-v1": _PPO_V1,
    },
    encoders=(features, features_v2),
    luck=Luck(luck_model, _FILES / "luck-v0.safetensors", luck_model.lookahead),
)
SMALL_V0 = Description(
    smallkaboo_v0.GAME,
    bots={"random-v0": Random(), "heuristic-v0": _HEURISTIC},
    encoders=(features_v2,),
)
DESCRIPTIONS = (V0, SMALL_V0)

"""What the bots know about Kung Food, and their versions."""

from pathlib import Path

from agents.description import Description, Heuristic, Luck, Network, NetworkSearch, Random, Search
from agents.kungfood import features, heuristic, luck_model, parameters, parameters_v1, search_model
from kungfoodenv import kungfood_v0, kungfood_v1

_FILES = Path(__file__).parent
_HEURISTIC = Heuristic(heuristic, parameters.PARAMETERS, parameters.PLAIN)
_HEURISTIC_V1 = Heuristic(heuristic, parameters_v1.PARAMETERS, parameters.PLAIN)
_PPO_V1 = Network(_FILES / "kungfood-v1-ppo-v1.safetensors")

V0 = Description(
    kungfood_v0.GAME,
    bots={
        "random-v0": Random(),
        "heuristic-v0": _HEURISTIC,
        "search-v0": Search(
            _HEURISTIC, search_model, _FILES / "value-v0.safetensors", search_model.budget
        ),
        "ppo-v0": Network(_FILES / "ppo-v0.safetensors"),
    },
    encoders=(features,),
    luck=Luck(luck_model, _FILES / "luck-v0.safetensors", luck_model.lookahead),
)
V1 = Description(
    kungfood_v1.GAME,
    bots={
        "random-v0": Random(),
        "heuristic-v0": _HEURISTIC_V1,
        "search-v0": Search(
            _HEURISTIC_V1,
            search_model,
            _FILES / "kungfood-v1-value-v0.safetensors",
            search_model.budget_v1,
        ),
        "ppo-v0": Network(_FILES / "kungfood-v1-ppo-v0.safetensors"),
        "search-v1": NetworkSearch(
            _PPO_V1,
            search_model,
            _FILES / "kungfood-v1-belief-v1.safetensors",
            search_model.network_budget,
        ),
        "ppo-v1": _PPO_V1,
    },
    encoders=V0.encoders,
    luck=V0.luck,
)
DESCRIPTIONS = (V0, V1)

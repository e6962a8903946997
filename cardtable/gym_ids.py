"""Gymnasium's ids. Their entry points are names, so to register one imports no game and no bot."""

import re

import gymnasium

LEARNERS_SETTINGS = {"observation": "float", "actions": "sensible"}
ENTRY_POINTS = {
    "entry_point": "agents.single_agent:gym_env",
    "vector_entry_point": "agents.single_agent:vector_env",
}
# Known from `import cardtable` on. Any other game is, from its own import.
SHIPPED = {
    "kaboo-v0": "Kaboo",
    "smallkaboo-v0": "Small Kaboo",
    "kungfood-v0": "Kung Food",
    "kungfood-v1": "Kung Food",
}


def register(game_id: str, title: str) -> None:
    name, _, version = game_id.rpartition("-")
    words = re.findall(r"\w+", title) or [name]
    gym_id = f"cardtable/{''.join(word[0].upper() + word[1:] for word in words)}-{version}"
    if gym_id not in gymnasium.registry:
        gymnasium.register(
            gym_id,
            **ENTRY_POINTS,  # type: ignore[arg-type]
            kwargs={"game": game_id, **LEARNERS_SETTINGS},
            # It does its own checks, and a wrapper would hide `action_masks`.
            order_enforce=False,
            disable_env_checker=True,
        )


def register_shipped() -> None:
    for game_id, title in SHIPPED.items():
        register(game_id, title)

"""Kaboo: a memory game for 2 to 8 players. Hold the lowest total in face-down cards."""

from cardtable.aec import CardEnv
from cardtable.game import Game, register
from kabooenv import engine, rendering, view
from kabooenv.options import Rules
from kabooenv.state import Ending
from kabooenv.view import View

__all__ = ["GAME", "Rules", "View", "batch", "env", "raw_env"]


class raw_env(CardEnv):  # noqa: N801
    """Kaboo for PettingZoo. Takes any option of the rules, and those of `CardEnv`."""


GAME = register(
    Game(
        name="kaboo",
        title="Kaboo",
        version=0,
        rules=Rules,
        env=raw_env,
        engine=engine,
        endings=("", *(ending.name.lower() for ending in Ending)),
        view=view.view,
        rendering=rendering,
    )
)

env = GAME.make_env
batch = GAME.make_batch

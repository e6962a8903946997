"""Kung Food: a fighting game for 2 to 8 players. Chain attacks, block, and keep the most Ki."""

from cardtable.aec import CardEnv
from cardtable.game import Game, register
from kungfoodenv import engine, rendering, view
from kungfoodenv.options import Rules
from kungfoodenv.state import Ending
from kungfoodenv.view import View

__all__ = ["GAME", "Rules", "View", "batch", "env", "raw_env"]


class raw_env(CardEnv):  # noqa: N801
    """Kung Food for PettingZoo. Takes any option of the rules, and those of `CardEnv`."""


GAME = register(
    Game(
        name="kungfood",
        title="Kung Food",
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

"""`kaboo-v0`."""

from cardtable.envs.aec import CardEnv
from cardtable.envs.game import Game, register
from kabooenv import engine, render, view
from kabooenv.engine.encodings import ENCODINGS
from kabooenv.engine.state import Ending
from kabooenv.options import Rules

__all__ = ["GAME", "Rules", "batch", "env", "parallel_env", "raw_env"]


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
        rendering=render,
        encodings=ENCODINGS,
    )
)

env = GAME.make_env
parallel_env = GAME.make_parallel_env
batch = GAME.make_batch

"""All that the author of a game imports. docs/adding-a-game.md is the guide."""

from cardtable.compiler import Array, accessor, compiled, inlined, scratch
from cardtable.core.encoding import Encoding
from cardtable.core.engine import Engine
from cardtable.core.fields import Bool, Int8, Int16, Int32, UInt8, UInt16, UInt64, dtype_of
from cardtable.core.game import Rules as BaseRules
from cardtable.core.options import FLAG, IntRange, OneOf, option
from cardtable.core.players import (
    MAX_PLAYERS,
    all_seats,
    count_seats,
    highest,
    includes,
    left_of,
    lowest,
    members,
    relative,
    starting_at,
)
from cardtable.core.rng import Seed, randint, reseed, shuffle
from cardtable.core.state import Move, ask, is_over, recent_moves
from cardtable.core.state import Setup as BaseSetup
from cardtable.core.state import State as BaseState
from cardtable.envs.aec import CardEnv
from cardtable.envs.game import Game, register
from cardtable.layout import DIGITS, Layout, SectionSpec, put_number
from cardtable.render.english import Choice
from cardtable.render.plain import BySeat
from cardtable.render.screen import Rendering

__all__ = [
    "DIGITS",
    "FLAG",
    "MAX_PLAYERS",
    "Array",
    "BaseRules",
    "BaseSetup",
    "BaseState",
    "Bool",
    "BySeat",
    "CardEnv",
    "Choice",
    "Encoding",
    "Engine",
    "Game",
    "Int8",
    "Int16",
    "Int32",
    "IntRange",
    "Layout",
    "Move",
    "OneOf",
    "Rendering",
    "SectionSpec",
    "Seed",
    "UInt8",
    "UInt16",
    "UInt64",
    "accessor",
    "all_seats",
    "ask",
    "compiled",
    "count_seats",
    "dtype_of",
    "highest",
    "includes",
    "inlined",
    "is_over",
    "left_of",
    "lowest",
    "members",
    "option",
    "put_number",
    "randint",
    "recent_moves",
    "register",
    "relative",
    "reseed",
    "scratch",
    "shuffle",
    "starting_at",
]

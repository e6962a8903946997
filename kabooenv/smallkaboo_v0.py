"""`smallkaboo-v0`: Kaboo with defaults that make it small enough to solve (K21)."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from cardtable.envs.aec import CardEnv
from cardtable.envs.game import register
from kabooenv import kaboo_v0

__all__ = ["GAME", "Rules", "batch", "env", "parallel_env", "raw_env"]


def _default(name: str, value: Any) -> Any:
    """An option of Kaboo, with another default."""
    option = kaboo_v0.Rules.__dataclass_fields__[name]
    return dataclasses.field(default=value, metadata=option.metadata)


@dataclass(frozen=True, init=False)
class Rules(kaboo_v0.Rules):
    """The options of a game of Kaboo, frozen and checked, with the defaults of the small game."""

    num_players: int = _default("num_players", 2)
    max_turns: int | None = _default("max_turns", 2)
    call: str = _default("call", "claim")
    call_threshold: int | None = _default("call_threshold", None)
    tap_order: str = _default("tap_order", "seat")
    max_slots: int = _default("max_slots", 2)
    ranks: str | None = _default("ranks", "AAAA7777QQQQ")
    hand_size: int = _default("hand_size", 2)
    taps: str = _default("taps", "known")


class raw_env(CardEnv):  # noqa: N801
    """Small Kaboo for PettingZoo. Takes any option of the rules, and those of `CardEnv`."""


GAME = register(
    dataclasses.replace(
        kaboo_v0.GAME, name="smallkaboo", title="Small Kaboo", rules=Rules, env=raw_env
    )
)

env = GAME.make_env
parallel_env = GAME.make_parallel_env
batch = GAME.make_batch

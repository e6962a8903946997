"""`kungfood-v1`: the rules of `-v0`, with defaults that make it a fight at every table size."""

import dataclasses
import functools
from dataclasses import dataclass
from typing import Any

from cardtable.core.options import IntRange, option
from cardtable.envs.aec import CardEnv
from cardtable.envs.game import register
from kungfoodenv import deck_file, kungfood_v0
from kungfoodenv.deck.cards import Deck
from kungfoodenv.options import VICTORY, DeckOption

__all__ = ["GAME", "Rules", "batch", "env", "parallel_env", "raw_env"]

STARTING_KI = {2: 30, 3: 15, 4: 12, 5: 10, 6: 8, 7: 8, 8: 8}  # by the number of players


@functools.cache
def built_in_deck() -> Deck:
    """That of `-v0`, with one interrupt of each sound."""
    return Deck(
        tuple(
            dataclasses.replace(kind, count=1) if kind.type == "interrupt" else kind
            for kind in deck_file.built_in_deck().kinds
        )
    )


@dataclass(frozen=True, init=False)
class Rules(kungfood_v0.Rules):
    """The options of a game of Kung Food, frozen and checked, with the defaults of `-v1`.

    `starting_ki` always reads as a number. One that was left to the size of the table is stored as
    `None`, so that it follows `replace(num_players=...)`.
    """

    starting_ki: int = option(
        None,
        IntRange(1, 1000, or_none=True),
        "each player's Ki at the start; None goes by the size of the table (F2)",
    )
    deck_file: Deck | None = option(None, DeckOption(built_in_deck), "the deck (F1)")
    victory: str = option("outright", *VICTORY)

    def __init__(self, /, **options: Any) -> None:
        super().__init__(**options)
        given = self.starting_ki
        vars(self).update(_given_ki=given, starting_ki=given or STARTING_KI[self.num_players])

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "starting_ki": vars(self)["_given_ki"]}

    @property
    def deck(self) -> Deck:
        return self.deck_file or built_in_deck()


class raw_env(CardEnv):  # noqa: N801
    """Kung Food for PettingZoo. Takes any option of the rules, and those of `CardEnv`."""


GAME = register(dataclasses.replace(kungfood_v0.GAME, version=1, rules=Rules, env=raw_env))

env = GAME.make_env
parallel_env = GAME.make_parallel_env
batch = GAME.make_batch

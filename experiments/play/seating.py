"""Bots around one table."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import agents
from agents.registry import built_in
from cardtable.core.game import Rules
from cardtable.core.rng import fold_in
from cardtable.records import MAX_NAME


def seat_bots(
    rules: Rules, bots: Sequence[Any] | None, seed: int, person: int | None = None
) -> dict[int, agents.Bot]:
    """By seat: one bot for all the seats that no person has, or one for each."""
    if bots is None:
        bots = ["heuristic" if "heuristic" in built_in(rules) else "random"]
    seats = [seat for seat in range(rules.num_players) if seat != person]
    if len(bots) not in (1, len(seats)):
        you, other = ("", "") if person is None else (", one of them you", "other ")
        raise ValueError(
            f"{len(bots)} bots do not fit a game of {rules.num_players} players{you}: "
            f"give one bot for all the {other}seats, or one for each"
        )
    return {
        seat: agents.load(bot, rules, int(fold_in(seed, rules.num_players + seat)))
        for seat, bot in zip(seats, itertools.cycle(bots))
    }


def name_of(bot: agents.Bot) -> str:
    """As a record keeps it."""
    return Path(bot.name).name[-MAX_NAME:]

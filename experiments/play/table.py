"""Bots around one table: to watch, or to play against."""

import dataclasses
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import agents
from agents.registry import built_in
from agents.text_bot import TextPlayer
from cardtable.core.game import Rules
from cardtable.core.rng import check_seed, fold_in
from cardtable.records import MAX_NAME, GameRecord

PERSON = "person"  # as a record names the seat


class Table:
    """A new game, with one bot for all the seats that no person has, or one for each."""

    def __init__(
        self,
        rules: Rules,
        bots: Sequence[Any] | None,
        seed: int,
        person: int | None = None,
        memory: str = "perfect",
    ) -> None:
        self._bots = _seat_bots(rules, bots, seed, person)
        self._replies: dict[int, tuple[str, ...]] = {}
        self.names = [
            PERSON if seat == person else Path(self._bots[seat].name).name[-MAX_NAME:]
            for seat in range(rules.num_players)
        ]
        self.env = rules.game.env(**rules.options(), memory=memory)
        self.env.reset(seed=seed)
        for bot in self._bots.values():
            bot.prepare(self.env.states)

    def let_bots_play(self) -> None:
        """Until the person is asked, or the game ends."""
        env = self.env
        while env.outcome is None and (bot := self._bots.get(int(env.states.asked[0]))):
            try:
                env.step(bot.act(env.seat(env.agent_selection)))
            finally:  # a model that names no choice has still replied
                if isinstance(bot, TextPlayer) and (answer := bot.last_answer) and answer.replies:
                    self._replies[answer.move + 1] = answer.replies

    def record(self) -> GameRecord:
        return dataclasses.replace(self.env.record(self.names), replies=self._replies)


def watch(rules: Rules, bots: Sequence[Any] | None = None, seed: int | None = None) -> GameRecord:
    """`bots` are what `agents.load` takes: one for all the seats, or one for each."""
    table = Table(rules, bots, check_seed(seed))
    table.let_bots_play()
    return table.record()


def default_bot(rules: Rules) -> str:
    return "heuristic" if "heuristic" in built_in(rules) else "random"


def _seat_bots(
    rules: Rules, bots: Sequence[Any] | None, seed: int, person: int | None
) -> dict[int, agents.Bot]:
    if bots is None:
        bots = [default_bot(rules)]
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

"""The games to review: those of a tournament's folder, or records."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from cardtable import records
from cardtable.core.files import PathLike
from cardtable.core.text import short_repr
from cardtable.records import MAX_NAME, GameRecord
from cardtable.render.english import listed
from cardtable.render.story import default_names
from experiments.play.table import PERSON
from experiments.tournament import games_of
from experiments.tournament.folder import SETTINGS, read_plan

Source: TypeAlias = PathLike | GameRecord | Iterable[PathLike | GameRecord]


class Game(NamedTuple):
    number: int  # as in games.csv, or among the records
    deal: int  # games with the same one share their luck
    record: GameRecord

    def seats_of(self, bot: str) -> list[int]:
        return [seat for seat, name in enumerate(_players(self.record)) if name == bot[-MAX_NAME:]]


def read_games(source: Source, bot: str | None, most: int) -> tuple[str, list[Game]]:
    """The bot's full name, and at most that many of its games."""
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        folder = Path(source)
        if (folder / SETTINGS).exists():
            bot = _full_name(bot, read_plan(folder).names)
            if not (games := [Game(*game) for game in games_of(folder, bot, most)]):
                raise ValueError(f"{folder} has no game of {bot} yet")
            return bot, games
        if not (source := sorted(folder.glob("*.json"))):
            raise ValueError(f"{folder} holds neither a tournament nor records")
    given = [source] if isinstance(source, str | os.PathLike | GameRecord) else source
    loaded = [one if isinstance(one, GameRecord) else records.load(one) for one in given]
    bot = _full_name(bot, [name for record in loaded for name in _players(record)])
    games = [Game(number, record.seed, record) for number, record in enumerate(loaded)]
    games = [game for game in games if game.seats_of(bot)][:most]
    if len({game.record.rules for game in games}) > 1:
        raise ValueError(
            "these records differ in their game or its options: review each kind apart"
        )
    return bot, games


def _players(record: GameRecord) -> Sequence[str]:
    return record.players or default_names(record.rules)


def _full_name(bot: str | None, players: Sequence[str]) -> str:
    """A name may lack its version or its folder. None means the person, or the only player."""
    names = list(dict.fromkeys(players))
    if bot is None:
        meant = [PERSON] if PERSON in names else names
    elif bot in names:
        meant = [bot]
    else:
        meant = [
            name
            for name in names
            if Path(bot).name in (Path(name).name, re.sub(r"-v\d+(?=@|$)", "", name))
        ]
    if len(meant) != 1:
        given = "" if bot is None else f", not {short_repr(bot)}"
        raise ValueError(f"name the bot to review: {listed(names, 'or')}{given}")
    return meant[0]

"""Whether a bot is still the one of a stored run. Every command asks here.

A built-in bot is known by its version. A user's bot is known by how it plays: its stored results
count again only if it repeats `ENOUGH_GAMES` move for move. A language model cannot be replayed,
so its source and its name stand for it.
"""

import contextlib
import hashlib
import inspect
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

import agents
from agents.description import describe
from agents.text_bot import TextBot, TextPlayer
from cardtable.core.game import Rules
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray
from experiments.seeding import GlobalGenerators

# A bot that now plays over 3% of its games otherwise passes so many less than one time in twenty.
ENOUGH_GAMES = 100
_MOST_ACCIDENTS = 0.1  # the share of games in which a time limit or a crash may fall otherwise
_TRIALS = int.from_bytes(b"trials")
_VERSION = re.compile(r"-v\d+(?=@|$)")
_PACE = re.compile(r",?\s*\b(concurrency|timeout|retries)\s*=\s*[\w.]+")  # changes no reply


class Played(NamedTuple):
    """One game. An `accident` is a fault that may or may not come again, such as a timeout."""

    actions: bytes
    forfeited: bool = False
    accident: bool = False


def recall(given: str, stored: str | None) -> str:
    """Of built-in names: `stored`, if `given` is that with no version, as `ppo` is `ppo-v0`."""
    parts, was = given.split("/"), (stored or "").split("/")
    is_same = len(parts) == len(was) and all(
        part in (full, _VERSION.sub("", full)) for part, full in zip(parts, was, strict=True)
    )
    return stored if stored and is_same else given


def first_change(games: Iterable[tuple[Played, Played]]) -> int | None:
    """The index of the first game that did not go now as it did then."""
    accidents, count = [], 0
    for count, (then, now) in enumerate(games, start=1):
        if then == now:
            continue
        shorter, longer = sorted((then, now), key=lambda game: len(game.actions))
        if not (shorter.accident and longer.actions.startswith(shorter.actions)):
            return count - 1
        accidents.append(count - 1)
    return accidents[0] if len(accidents) > _MOST_ACCIDENTS * count else None


def fingerprint(bot: Any, rules: Rules) -> str | None:
    """For a run that keeps no games: a digest of the bot's play, or None if it is built in."""
    if isinstance(bot, str) and any(
        recall(bot.partition("@")[0], name) == name for name in describe(rules.game).bots
    ):
        return None
    with GlobalGenerators() as generators:
        loaded = agents.load(bot, rules)
        if isinstance(loaded, TextPlayer):
            return f"play:{text_bot_digest(loaded.text_bot)}"
        generators.seed(0)
        return f"play:{hashlib.sha256(_trial_games(loaded)).hexdigest()}"


def text_bot_digest(bot: TextBot) -> str:
    function = inspect.unwrap(getattr(bot.complete, "func", bot.complete))  # behind a partial
    function = function if inspect.isroutine(function) else type(function)
    module = inspect.getmodule(function)
    # A script is no part of its bot: it also says how many deals to play.
    parts = [function] if module is None or module.__name__ == "__main__" else [function, module]
    source = _PACE.sub("", "".join(map(source_of, parts)))
    return hashlib.sha256(repr((source, bot.name, bot.tries, bot.memory)).encode()).hexdigest()


def source_of(code: Any) -> str:
    with contextlib.suppress(OSError, TypeError):
        return inspect.getsource(code)
    return ""


def _trial_games(bot: agents.Bot) -> bytes:
    """The actions of fixed games: half against itself, and half from one seat against `random`."""
    rules, games = bot.rules, np.arange(ENOUGH_GAMES)
    states = StateArray.dealt(rules, seeds := fold_in(_TRIALS, games))
    own = np.where(games % 2, 255, 1 << games // 2 % rules.num_players).astype(np.uint8)
    players = (bot, own), (agents.load("random-v0", rules), ~own)
    rewards, moves = np.zeros((len(games), rules.num_players), np.float32), bytearray()
    bot.prepare(states)
    while not states.over.all():
        for player, seats in players:
            actions = player.decide(states, seats, fold_in(seeds, _TRIALS))
            states.play(actions, rewards)
            moves += np.asarray(actions, "<i2").tobytes()
    return bytes(moves)

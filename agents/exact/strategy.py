"""From bots to a strategy on the tree, and back."""

import weakref
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from agents.bot import Bot
from agents.exact.progress import progress
from agents.exact.tree import Tree
from agents.policy import PolicyBot
from agents.tabular import Table, TabularBot
from cardtable.compiler import Array, kernel
from cardtable.core.observer import Observer
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray

BATCH = 4096  # information states at a time; their games then stay in the processor's cache

_twins: weakref.WeakKeyDictionary[Tree, dict[Any, Array]] = weakref.WeakKeyDictionary()


def strategy_of(tree: Tree, bots: Sequence[Bot]) -> Array:
    """What the bot of each seat does at each of that seat's information states."""
    strategy = np.zeros(tree.size)
    for seat, bot in enumerate(bots):
        rows = twins = tree.rows[seat]
        if isinstance(bot, PolicyBot) and not bot.policy.state_size:
            twins = _first_alike(tree, seat, bot.observer)
        for some in _in_batches(f"Asking the policy of seat {seat}", rows[twins == rows]):
            games, chances = _ask(tree, seat, bot, some)
            strategy[tree.sequences(some)] = chances[games.action_masks().view(np.bool_)]
        strategy[tree.sequences(rows)] = strategy[tree.sequences(twins)]
    return strategy


def table_of(tree: Tree, strategy: Array) -> Table:
    choices = tree.infosets["stop"] - tree.infosets["first"]
    return Table(tree.keys, choices, strategy[tree.rules.num_players :])


def _ask(tree: Tree, seat: int, bot: Bot, rows: Array) -> tuple[StateArray, Array]:
    """A game at each of these information states, and the bot's chances there."""
    if isinstance(bot, TabularBot):
        games = _games_at(tree, rows)
        return games, bot.table.chances(tree.keys[rows], games.action_masks())
    if not (isinstance(bot, PolicyBot) and bot.policy.state_size):
        games = _games_at(tree, rows, bot)
        return games, bot.chances(games)
    # A recurrent policy is led through all of its seat's earlier questions.
    games, moves = tree.moves_to(rows)
    state = np.zeros((len(rows), bot.policy.state_size), np.float32)
    bot.prepare(games)
    for actions in moves:
        if len(asked := np.flatnonzero((games.asked == seat) & (actions >= 0))):
            state[asked] = bot.evaluate(games.select(asked), state[asked])[1]
        _play(games, actions)
    return games, bot.evaluate(games, state)[0]


def _games_at(tree: Tree, rows: Array, viewer: Bot | Observer | None = None) -> StateArray:
    games, moves = tree.moves_to(rows)
    if viewer:
        viewer.prepare(games)
    for actions in moves:
        _play(games, actions)
    return games


def _play(games: StateArray, actions: Array) -> None:
    games.play(actions, np.zeros((len(games), games.rules.num_players), np.float32))


def _first_alike(tree: Tree, seat: int, observer: Observer) -> Array:
    """For each information state of a seat, the first that looks the same to a policy."""
    known, settings = _twins.setdefault(tree, {}), (seat, *observer.settings.values())
    if settings not in known:
        rows, hashes = tree.rows[seat], [np.zeros(0, np.uint64)]
        for some in _in_batches(f"Observing at seat {seat}", rows):
            games = _games_at(tree, some, observer)
            seen = observer.observations(games, seat).view(np.int8)
            masks = observer.action_masks(games) + games.action_masks()
            padding = np.zeros((len(some), -(seen.shape[1] + masks.shape[1]) % 8), np.int8)
            hashes.append(np.zeros(len(some), np.uint64))
            _hash(np.hstack([seen, masks, padding]).view(np.uint64), hashes[-1])
        _, first, group = np.unique(np.concatenate(hashes), return_index=True, return_inverse=True)
        known[settings] = rows[first[group]]
    return known[settings]


@kernel()
def _hash(words: Array, hashes: Array) -> None:
    for row in range(len(words)):
        for at in range(words.shape[1]):
            hashes[row] += fold_in(words[row, at], at)


def _in_batches(label: str, rows: Array) -> Iterator[Array]:
    with progress(label, len(rows)) as show:
        for first in range(0, len(rows), BATCH):
            yield rows[first : first + BATCH]
            show(first + BATCH)

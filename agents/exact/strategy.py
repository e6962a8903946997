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
        if isinstance(bot, PolicyBot) and not bot.policy.state_size and len(rows):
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
    if isinstance(bot, PolicyBot) and bot.policy.state_size:
        return _ask_recurrent(tree, seat, bot, rows)
    games = _games_at(tree, rows, bot)
    return games, bot.chances(games)


def _ask_recurrent(tree: Tree, seat: int, bot: PolicyBot, rows: Array) -> tuple[StateArray, Array]:
    """Leads it through its seat's questions. Games that have looked alike so far share a call."""
    games, moves = tree.moves_to(rows)
    state = np.zeros((len(rows), bot.policy.state_size), np.float32)
    pasts = np.zeros(len(rows), np.uint64)

    def answer(asked: Array) -> Array:
        pasts[asked] = fold_in(pasts[asked], _looks(games.select(asked), bot.observer))
        _, first, group = np.unique(pasts[asked], return_index=True, return_inverse=True)
        chances, after = bot.evaluate(games.select(asked[first]), state[asked[first]])
        state[asked] = np.asarray(after)[group]
        return chances[group]

    bot.prepare(games)
    for actions in moves:
        if len(asked := np.flatnonzero((games.asked == seat) & (actions >= 0))):
            answer(asked)
        _play(games, actions)
    return games, answer(np.arange(len(rows)))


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
        rows = tree.rows[seat]
        batches = _in_batches(f"Observing at seat {seat}", rows)
        looks = [_looks(_games_at(tree, some, observer), observer) for some in batches]
        _, first, group = np.unique(np.concatenate(looks), return_index=True, return_inverse=True)
        known[settings] = rows[first[group]]
    return known[settings]


def _looks(games: StateArray, observer: Observer) -> Array:
    """A hash of what each game shows the seat that it asks, and of the legal actions."""
    seen = observer.observations(games, games.asked).view(np.int8)
    masks = observer.action_masks(games) + games.action_masks()
    padding = np.zeros((len(games), -(seen.shape[1] + masks.shape[1]) % 8), np.int8)
    hashes = np.zeros(len(games), np.uint64)
    _hash(np.hstack([seen, masks, padding]).view(np.uint64), hashes)
    return hashes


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

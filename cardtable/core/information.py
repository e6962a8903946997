"""Information states with perfect recall, as 64-bit keys.

Every action is public. So all that a seat knows is the actions, who was asked for each, and its own
observation after each, in order. A key is a hash of those; strategy files hold such keys.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from cardtable.compiler import Array, compiled, inlined, kernel, scratch
from cardtable.core.game import Rules
from cardtable.core.history import History
from cardtable.core.moves import advance
from cardtable.core.rng import Seed, fold_in, mix
from cardtable.core.state import MAX_OBSERVATION, Setup, State
from cardtable.layout import fill

OBSERVATION_WORDS = MAX_OBSERVATION // 8
_SALTS = fold_in(0, np.arange(OBSERVATION_WORDS))


@inlined
def first_key(engine: Any, state: State, setup: Setup, seat: int, words: Array) -> Seed:
    """Of a game that was just dealt. `words` is room for an observation, as uint64."""
    return next_key(engine, state, setup, seat, words, np.uint64(seat), 0)


@compiled
def next_key(
    engine: Any, state: State, setup: Setup, seat: int, words: Array, key: Seed, action: int
) -> Seed:
    """Of a game in which `action` was just played."""
    words = words[: (setup.observation_size + 7) // 8]
    fill(words, 0)
    engine.observe(state, setup, seat, False, words.view(np.int8))
    key = fold_in(key, action << 8 | state.asked)
    for at in range(len(words)):
        key = np.add(key, mix(words[at] ^ _SALTS[at]))
    return key


def information_state(rules: Rules, history: History, stop: int, seat: int) -> int:
    """The key of a seat, after the first `stop` actions of a history."""
    return int(_keys(rules, [history], [stop], [seat])[0])


def information_states(rules: Rules, histories: Sequence[History], seats: Array) -> Array:
    """The key of one seat of each game, as it is now."""
    return _keys(rules, histories, [len(history.actions) for history in histories], seats)


def _keys(rules: Rules, histories: Sequence[History], stops: list[int], seats: Any) -> Array:
    engine: Any = rules.game.engine
    games = np.frombuffer(bytearray().join(past.start.state for past in histories), engine.STATE)
    if games["moves"].any():
        raise ValueError(
            "an information state needs the game from its deal on, and this one was taken up later"
        )
    actions = b"".join(past.actions[:stop] for past, stop in zip(histories, stops, strict=True))
    keys, ends = np.empty(len(games), np.uint64), np.cumsum([0, *stops])
    replay = _replay(engine)
    replay(games, rules.setup, np.frombuffer(actions, np.uint8), ends, np.array(seats, int), keys)
    return keys


@functools.cache
def _replay(engine: Any) -> Any:
    @kernel(engine)
    def replay(
        games: Array, setups: Array, actions: Array, ends: Array, seats: Array, keys: Array
    ) -> None:
        setup, words = setups[0], scratch(OBSERVATION_WORDS, np.uint64)
        for row in range(len(games)):
            state, seat = games[row], seats[row]
            keys[row] = first_key(engine, state, setup, seat, words)
            for at in range(ends[row], ends[row + 1]):
                action = int(np.int64(actions[at]))
                advance(engine, state, setup, action)
                keys[row] = next_key(engine, state, setup, seat, words, keys[row], action)

    return replay

"""The fields that the state of every game has, and what the shared code does with them."""

import functools
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np

from cardtable.compiler import Array, compiled, inlined
from cardtable.core.fields import Bool, Int8, Int16, Int32, UInt8, UInt64
from cardtable.core.plain import reader
from cardtable.core.players import MAX_PLAYERS, count_seats, includes

PASS = 0  # the first action of every game
MAX_ACTIONS = 256
MAX_OBSERVATION = 2816  # entries
RECENT = 8  # moves that a state remembers


class State:
    """One game, its random numbers too. Each game adds its own fields in a subclass."""

    scores: Annotated[Array, np.int32, MAX_PLAYERS]
    rng: UInt64  # not first, or Numba would take a state for a subtype of RNG
    moves: Int32  # actions played so far
    recent_seats: Annotated[Array, np.uint8, RECENT]  # these three are rings, indexed by `moves`
    recent_questions: Annotated[Array, np.uint8, RECENT]
    recent_actions: Annotated[Array, np.uint8, RECENT]
    asked: Int8
    question: Int8
    scored: Bool  # whether the last action earned rewards
    ended_by: Int8  # 0 while the game goes on
    winners: UInt8  # a set of seats


class Setup:
    """A game's options, as compiled code reads them. A subclass adds `at`, its sections' offsets.

    Keep sizes signed: in Numba two unsigned numbers make a uint64, which does not mix with an int.
    """

    players: Int16
    actions: Int16
    observation_size: Int16
    max_turns: Int16
    score_reward: Bool


@inlined
def is_over(state: State) -> bool:
    return state.ended_by != 0


@inlined
def ask(state: State, seat: int, question: int) -> None:
    state.asked = seat
    state.question = question


@inlined
def note_move(state: State, action: int) -> None:
    at = state.moves & (RECENT - 1)
    state.recent_seats[at] = state.asked
    state.recent_questions[at] = state.question
    state.recent_actions[at] = action
    state.moves += 1
    state.scored = False


@compiled
def win_share(state: State, seat: int) -> float:
    """1 for the only winner, 1/w for each of w winners, and 0 for the others."""
    return 1.0 / count_seats(state.winners) if includes(state.winners, seat) else 0.0


@compiled
def win_reward(state: State, setup: Setup, seat: int) -> float:
    if not is_over(state):
        return 0.0
    return (setup.players * win_share(state, seat) - 1.0) / (setup.players - 1)


@compiled
def lead(values: Array, setup: Setup, seat: int) -> float:
    """How far the value of a seat is above the mean of the others."""
    total = 0
    for other in range(setup.players):
        total += values[other]
    return values[seat] - (total - values[seat]) / (setup.players - 1)


class Move(NamedTuple):
    """An action, named as the seat that played it would name it."""

    seat: int
    question: str
    action: str


def recent_moves(
    state: Any, viewer: int, players: int, questions: tuple[str, ...], actions: tuple[str, ...]
) -> tuple[Move, ...]:
    """The last few moves, oldest first, with seats counted from the viewer."""
    return moves_in(_read(state), viewer, players, tuple(questions), tuple(actions))


def moves_in(
    state: Any, viewer: int, players: int, questions: tuple[str, ...], actions: tuple[str, ...]
) -> tuple[Move, ...]:
    """`recent_moves`, of a state from a `reader`."""
    named = _move_namer(viewer, players, questions, actions)
    ring = tuple(map(named, state.recent_seats, state.recent_questions, state.recent_actions))
    oldest = state.moves % RECENT
    return ring[:oldest] if state.moves < RECENT else ring[oldest:] + ring[:oldest]


@functools.lru_cache(64)
def _move_namer(
    viewer: int, players: int, questions: tuple[str, ...], actions: tuple[str, ...]
) -> Callable[[int, int, int], Move]:
    return functools.cache(
        lambda seat, asked, played: Move(
            (seat - viewer) % players, questions[asked], actions[played]
        )
    )


_read = reader(State)

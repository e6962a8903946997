"""The fields that the state of every game has, and what the shared code does with them."""

from typing import Any, NamedTuple

import numpy as np

from cardtable.jit import Array, Record, compiled, inlined, record
from cardtable.seats import MAX_PLAYERS, count_seats, includes

PASS = 0  # the first action of every game
MAX_ACTIONS = 256
RECENT = 8  # moves that a state remembers


def state_record(**fields: Any) -> np.dtype[Any]:
    """The dtype of a game's state: the common fields, then its own."""
    return record(
        scores=(np.int32, MAX_PLAYERS),
        rng=np.uint64,  # not first, or Numba would take a state for a subtype of DICE
        moves=np.int32,  # actions played so far
        recent_seats=(np.uint8, RECENT),  # these three are rings, indexed by `moves`
        recent_questions=(np.uint8, RECENT),
        recent_actions=(np.uint8, RECENT),
        asked=np.int8,
        question=np.int8,
        scored=np.bool_,  # whether the last action earned rewards
        ended_by=np.int8,  # 0 while the game goes on
        winners=np.uint8,  # a set of seats
        **fields,
    )


def setup_record(**fields: Any) -> np.dtype[Any]:
    """The dtype of a game's options, as compiled code reads them.

    Keep sizes signed: in Numba two unsigned numbers make a uint64, which does not mix with an int.
    """
    return record(
        players=np.int16,
        actions=np.int16,
        observation_size=np.int16,
        max_turns=np.int16,
        score_reward=np.bool_,
        **fields,
    )


@inlined
def is_over(game: Record) -> bool:
    return game.ended_by != 0


@inlined
def ask(game: Record, seat: int, question: int) -> None:
    game.asked = seat
    game.question = question


@inlined
def note_move(game: Record, action: int) -> None:
    at = game.moves & (RECENT - 1)
    game.recent_seats[at] = game.asked
    game.recent_questions[at] = game.question
    game.recent_actions[at] = action
    game.moves += 1
    game.scored = False


@compiled
def win_share(game: Record, seat: int) -> float:
    """1 for the only winner, 1/w for each of w winners, and 0 for the others."""
    return 1.0 / count_seats(game.winners) if includes(game.winners, seat) else 0.0


@compiled
def win_reward(game: Record, setup: Record, seat: int) -> float:
    if not is_over(game):
        return 0.0
    return (setup.players * win_share(game, seat) - 1.0) / (setup.players - 1)


@compiled
def lead(values: Array, setup: Record, seat: int) -> float:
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
    game: Record, viewer: int, players: int, questions: tuple[str, ...], actions: tuple[str, ...]
) -> tuple[Move, ...]:
    """The last few moves, oldest first, with seats counted from the viewer."""
    seats, asked = game["recent_seats"].tolist(), game["recent_questions"].tolist()
    played, moves = game["recent_actions"].tolist(), int(game["moves"])
    ring = (move % RECENT for move in range(max(0, moves - RECENT), moves))
    return tuple(
        Move((seats[at] - viewer) % players, questions[asked[at]], actions[played[at]])
        for at in ring
    )

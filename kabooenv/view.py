"""A game of Kaboo from one seat, as plain values."""

import functools
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from cardtable.compiler import Record
from cardtable.core.players import members, relative, starting_at
from cardtable.core.state import Move, recent_moves
from kabooenv.engine.cards import CODES, RANKS
from kabooenv.engine.state import NO_CEILING, NONE, Question
from kabooenv.options import Rules

UNSEEN = "?"
QUESTIONS = tuple(question.name.lower() for question in Question)

T = TypeVar("T")
BySlot: TypeAlias = tuple[tuple[T, ...], ...]


@dataclass(frozen=True)
class View:
    """Seats count from the viewer, going left. `slots[S][I]` is what `slot:S:I` names."""

    slots: BySlot[str | None]  # None if empty, "?" if unseen, else the code
    held: str | None  # the card in the mover's hand, likewise
    discards: tuple[str, ...]  # the top last
    pile_size: int
    fines: tuple[int, ...]
    question: str
    asked: int | None  # None once the game is over
    mover: int
    held_was_taken: bool
    named: tuple[tuple[int, int], ...]  # slots named for this effect, or just emptied by a tap
    yet_to_tap: tuple[int, ...]
    caller: int | None
    auto_called: bool
    countered: tuple[int, ...]
    yet_to_move: tuple[int, ...]  # in the last round
    seen_by: BySlot[tuple[int, ...]]
    kept: BySlot[bool]  # whether a player drew this card and chose to keep it
    ceiling: BySlot[int | None]  # the lowest value that a holder threw away, knowing this card
    passed: BySlot[str]  # the ranks on which a player who knew this card declined to tap
    called_with: BySlot[bool]  # whether the caller held this card at the call
    turn: int  # turns that have ended in this round
    round: int  # from 0
    points: tuple[int, ...]
    round_points: tuple[int, ...]  # of the last round that was scored
    winners: tuple[int, ...]  # empty until the end
    recent: tuple[Move, ...]
    pile: tuple[str, ...] | None = None  # from its front; only in `reveal()`


def view(record: Record, rules: Rules, seat: int, reveal: bool) -> View:
    state: dict[str, Any] = {name: record[name].tolist() for name in record.dtype.names}
    players, width = rules.num_players, rules.max_slots
    in_seat_order = [state["slots"][at * width : (at + 1) * width] for at in range(players)]
    hands = [operator.itemgetter(*hand) for hand in starting_at(seat, in_seat_order)]
    codes = [
        CODES[face] if reveal or seen >> seat & 1 else UNSEEN
        for face, seen in zip(state["face"], state["seen"], strict=True)
    ]
    code = codes.__getitem__

    def by_slot(by_card: Iterable[Any], empty: Any) -> BySlot[Any]:
        values = [*by_card, empty]  # an empty slot holds NONE, which is -1
        return tuple([hand(values) for hand in hands])

    named = (divmod(state[name], width) for name in ("first_place", "second_place"))
    return View(
        slots=by_slot(codes, None),
        held=None if state["held"] == NONE else code(state["held"]),
        discards=tuple(map(code, state["discards"][: state["discard_size"]])),
        pile_size=state["pile_size"],
        fines=starting_at(seat, state["fines"][:players]),
        question=QUESTIONS[state["question"]],
        asked=None if state["ended_by"] else relative(seat, state["asked"], players),
        mover=(state["mover"] - seat) % players,
        held_was_taken=state["held_was_taken"],
        named=tuple(((holder - seat) % players, slot) for holder, slot in named if holder >= 0),
        yet_to_tap=members(seat, state["yet_to_tap"], players),
        caller=relative(seat, state["caller"], players),
        auto_called=state["auto_called"],
        countered=members(seat, state["countered"], players),
        yet_to_move=members(seat, state["yet_to_move"], players),
        seen_by=by_slot(map(_seat_sets(seat, players).__getitem__, state["seen"]), ()),
        kept=by_slot(map(bool, state["kept"]), False),
        ceiling=by_slot([None if at == NO_CEILING else at for at in state["ceiling"]], None),
        passed=by_slot(map(_ranks, state["passed"]), ""),
        called_with=by_slot(map(bool, state["called_with"]), False),
        turn=state["turn"],
        round=state["round_number"],
        points=starting_at(seat, state["scores"][:players]),
        round_points=starting_at(seat, state["round_points"][:players]),
        winners=members(seat, state["winners"], players),
        recent=recent_moves(record, seat, players, QUESTIONS, rules.action_names),
        pile=tuple(map(code, reversed(state["pile"][: state["pile_size"]]))) if reveal else None,
    )


@functools.cache
def _seat_sets(seat: int, players: int) -> list[tuple[int, ...]]:
    """The members of every bit mask."""
    return [members(seat, mask, players) for mask in range(256)]


@functools.cache
def _ranks(mask: int) -> str:
    return "".join(rank for at, rank in enumerate(RANKS) if mask >> at & 1)

"""A game of Kaboo from one seat, as plain values."""

import functools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from cardtable.compiler import Record
from cardtable.core.plain import maker, reader
from cardtable.core.players import MAX_PLAYERS, members, relative
from cardtable.core.state import Move, moves_in
from kabooenv.engine.cards import CODES, MAX_CARDS, RANKS
from kabooenv.engine.state import NO_CEILING, NONE, Question, State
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


_read, _make = reader(State), maker(View)

# A view is worked out in bytes, since `cards.translate(by_card)` looks up all cards in one call.
_HIDDEN, _EMPTY = 63, 64  # beside the faces. The first covers any face, bit for bit
_HIDING = [
    bytes(0 if seen >> s & 1 else _HIDDEN for seen in range(256)) for s in range(MAX_PLAYERS)
]
_CODE = {**dict(enumerate(CODES)), _HIDDEN: UNSEEN, _EMPTY: None}.__getitem__
_CEILING = {at % 256: None if at == NO_CEILING else at for at in range(-1, NO_CEILING + 1)}.get
_NO_FACE, _NO_CEILING = bytes([_EMPTY]), bytes([NO_CEILING])


def view(record: Record, rules: Rules, seat: int, reveal: bool) -> View:
    state, players, width = _read(record), rules.num_players, rules.max_slots
    cards = state.slots[seat * width : players * width] + state.slots[: seat * width]
    hiding = 0 if reveal else int.from_bytes(state.seen.translate(_HIDING[seat]))
    faces = (int.from_bytes(state.face) | hiding).to_bytes(MAX_CARDS).ljust(256, _NO_FACE)
    seats, named = _seat_sets(seat, players), []
    for place in state.first_place, state.second_place:
        if place != NONE:
            named.append(((place // width - seat) % players, place % width))
    return _make(
        slots=_by_slot(cards.translate(faces), width, _CODE),
        held=_CODE(faces[state.held]),
        discards=_decoded(state.discards[: state.discard_size].translate(faces)),
        pile_size=state.pile_size,
        fines=state.fines[seat:players] + state.fines[:seat],
        question=QUESTIONS[state.question],
        asked=None if state.ended_by else (state.asked - seat) % players,
        mover=(state.mover - seat) % players,
        held_was_taken=state.held_was_taken,
        named=tuple(named),
        yet_to_tap=seats(state.yet_to_tap),
        caller=relative(seat, state.caller, players),
        auto_called=state.auto_called,
        countered=seats(state.countered),
        yet_to_move=seats(state.yet_to_move),
        seen_by=_by_slot(cards.translate(state.seen.ljust(256, b"\0")), width, seats),
        kept=_by_slot(cards.translate(state.kept.ljust(256, b"\0")), width, bool),
        ceiling=_by_slot(cards.translate(state.ceiling.ljust(256, _NO_CEILING)), width, _CEILING),
        passed=_passed(cards, state.passed, width),
        called_with=_by_slot(cards.translate(state.called_with.ljust(256, b"\0")), width, bool),
        turn=state.turn,
        round=state.round_number,
        points=state.scores[seat:players] + state.scores[:seat],
        round_points=state.round_points[seat:players] + state.round_points[:seat],
        winners=seats(state.winners),
        recent=moves_in(state, seat, players, QUESTIONS, rules.action_names),
        pile=_decoded(state.pile[: state.pile_size].translate(faces))[::-1] if reveal else None,
    )


# One move changes little, so most parts of a view are those of the last.


@functools.lru_cache(256)
def _by_slot(numbers: Sequence[int], width: int, meaning: Callable[[int], T]) -> BySlot[T]:
    return tuple(zip(*[map(meaning, numbers)] * width, strict=False))


@functools.lru_cache(16)
def _passed(cards: bytes, by_card: bytes, width: int) -> BySlot[str]:
    masks = memoryview(by_card.ljust(512, b"\0")).cast("H")
    return _by_slot(operator.itemgetter(*cards)(masks), width, _ranks)


@functools.lru_cache(16)
def _decoded(faces: bytes) -> tuple[Any, ...]:
    return tuple(map(_CODE, faces))


@functools.cache
def _seat_sets(seat: int, players: int) -> Callable[[int], tuple[int, ...]]:
    """The members of any bit mask."""
    return [members(seat, mask, players) for mask in range(256)].__getitem__


@functools.cache
def _ranks(mask: int) -> str:
    return "".join(rank for at, rank in enumerate(RANKS) if mask >> at & 1)

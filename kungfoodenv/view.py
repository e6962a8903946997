"""A game of Kung Food from one seat, as plain values."""

from dataclasses import dataclass
from itertools import compress

from cardtable.compiler import Record
from cardtable.core.plain import maker, reader
from cardtable.core.players import MAX_PLAYERS, members, relative
from cardtable.core.state import Move, moves_in
from kungfoodenv.engine.state import DISCARDS, GONE, NOT_SHUFFLED, PILE, TABLE, Question, State
from kungfoodenv.options import Rules

QUESTIONS = tuple(question.name.lower() for question in Question)


@dataclass(frozen=True)
class View:
    """Seats count from the viewer, going left. Cards are ids; `rules.deck.by_id` has the rest."""

    hand: tuple[str, ...]
    hand_sizes: tuple[int, ...]
    known: tuple[tuple[str, ...], ...]  # gifts that the viewer knows each other seat to hold
    ki: tuple[int, ...]
    charges: tuple[int, ...]
    table: tuple[str, ...]  # in the order played
    discards: tuple[str, ...]  # the top last
    pile_size: int
    damage: int
    question: str
    asked: int | None  # None once the game is over
    mover: int | None  # whose turn it is; None while bidding
    attacker: int | None
    target: int | None
    interrupter: int | None
    unblockable: bool  # whether the attack on top of the table used a charge
    obliged: bool  # whether a path card forbids the player asked to pass
    bids: tuple[int, ...]
    passes: int  # in a row, while bidding
    turn: int  # turns that have been cleared up
    gone: tuple[str, ...]  # path cards that have left the game
    reshuffled: tuple[str, ...]  # what went into the last reshuffle, less the viewer's draws
    winners: tuple[int, ...]  # empty until the end, and after it if nobody won (F16)
    recent: tuple[Move, ...]
    hands: tuple[tuple[str, ...], ...] | None = None  # only in `reveal()`
    pile: tuple[str, ...] | None = None  # from its front; only in `reveal()`


_read, _make = reader(State), maker(View)
# By seat, for each value of `drawn_by` as a byte: whether that copy counts in `reshuffled`.
_COUNTED = [
    bytes(fate not in (NOT_SHUFFLED % 256, seat) for fate in range(256))
    for seat in range(MAX_PLAYERS)
]


def view(record: Record, rules: Rules, seat: int, reveal: bool) -> View:
    state, players, deck = _read(record), rules.num_players, rules.deck
    seats, starts = (*range(seat, players), *range(seat)), state.zone_starts
    name = deck.ids.__getitem__

    def cards(zone: int) -> tuple[str, ...]:
        return tuple(map(name, state.cards[starts[zone] : starts[zone + 1]]))

    def gifts(holder: int) -> tuple[str, ...]:
        givers = state.givers[starts[holder] : starts[holder + 1]]
        if seat not in givers:
            return ()
        return tuple(sorted(compress(cards(holder), map(seat.__eq__, givers))))

    counted = state.drawn_by.translate(_COUNTED[seat]) if state.reshuffled else ()
    return _make(
        hand=tuple(sorted(cards(seat))),
        hand_sizes=tuple([starts[holder + 1] - starts[holder] for holder in seats]),
        known=tuple(map(gifts, seats)),
        ki=state.scores[seat:players] + state.scores[:seat],
        charges=state.charges[seat:players] + state.charges[:seat],
        table=cards(TABLE),
        discards=cards(DISCARDS),
        pile_size=starts[PILE + 1] - starts[PILE],
        damage=state.damage,
        question=QUESTIONS[state.question],
        asked=None if state.ended_by else relative(seat, state.asked, players),
        mover=relative(seat, state.mover, players),
        attacker=relative(seat, state.attacker, players),
        target=relative(seat, state.target, players),
        interrupter=relative(seat, state.interrupter, players),
        unblockable=state.unblockable,
        obliged=state.obliged,
        bids=state.bids[seat:players] + state.bids[:seat],
        passes=state.passes,
        turn=state.turn,
        gone=cards(GONE),
        reshuffled=tuple(sorted(compress(deck.cards, counted))),
        winners=members(seat, state.winners, players),
        recent=moves_in(state, seat, players, QUESTIONS, rules.action_names),
        hands=tuple(tuple(sorted(cards(holder))) for holder in seats) if reveal else None,
        pile=cards(PILE) if reveal else None,
    )

"""A game of Kung Food from one seat, as plain values."""

from dataclasses import dataclass
from typing import Any

from cardtable.compiler import Record
from cardtable.core.players import members, relative, starting_at
from cardtable.core.state import Move, recent_moves
from kungfoodenv.engine.state import DISCARDS, GONE, NOT_SHUFFLED, PILE, TABLE, Question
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


def view(record: Record, rules: Rules, seat: int, reveal: bool) -> View:
    state: dict[str, Any] = {name: record[name].tolist() for name in record.dtype.names}
    players, ids, starts = rules.num_players, rules.deck.ids, state["zone_starts"]
    seats = starting_at(seat, range(players))

    def cards(zone: int) -> tuple[str, ...]:
        return tuple(ids[kind] for kind in state["cards"][starts[zone] : starts[zone + 1]])

    def gifts(holder: int) -> tuple[str, ...]:
        tagged = zip(cards(holder), state["givers"][starts[holder] :], strict=False)
        return tuple(sorted(card for card, giver in tagged if giver == seat))

    fates = zip(rules.cards, state["drawn_by"] if state["reshuffled"] else (), strict=False)
    return View(
        hand=tuple(sorted(cards(seat))),
        hand_sizes=tuple(starts[holder + 1] - starts[holder] for holder in seats),
        known=tuple(map(gifts, seats)),
        ki=starting_at(seat, state["scores"][:players]),
        charges=starting_at(seat, state["charges"][:players]),
        table=cards(TABLE),
        discards=cards(DISCARDS),
        pile_size=starts[PILE + 1] - starts[PILE],
        damage=state["damage"],
        question=QUESTIONS[state["question"]],
        asked=None if state["ended_by"] else relative(seat, state["asked"], players),
        mover=relative(seat, state["mover"], players),
        attacker=relative(seat, state["attacker"], players),
        target=relative(seat, state["target"], players),
        interrupter=relative(seat, state["interrupter"], players),
        unblockable=state["unblockable"],
        obliged=state["obliged"],
        bids=starting_at(seat, state["bids"][:players]),
        passes=state["passes"],
        turn=state["turn"],
        gone=cards(GONE),
        reshuffled=tuple(sorted(card for card, fate in fates if fate not in (NOT_SHUFFLED, seat))),
        winners=members(seat, state["winners"], players),
        recent=recent_moves(record, seat, players, QUESTIONS, rules.action_names),
        hands=tuple(tuple(sorted(cards(holder))) for holder in seats) if reveal else None,
        pile=cards(PILE) if reveal else None,
    )

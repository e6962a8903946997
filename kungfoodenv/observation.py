"""The observation: rows of counts with a column for each kind, and a row for each seat."""

from enum import IntEnum
from typing import Any

import numpy as np

from cardtable.jit import Array, Record, compiled, inlined, scratch
from cardtable.kernels import fill
from cardtable.layout import DIGITS, Piece, put_all, put_number
from cardtable.seats import MAX_PLAYERS, NOBODY, left_of, places_from
from kungfoodenv.deck import MAX_CARDS
from kungfoodenv.state import (
    GONE,
    NOT_SHUFFLED,
    PILE,
    TABLE,
    Question,
    cards_in,
    last_played,
    size_of,
    zone_start,
)


class Role(IntEnum):
    ASKED = 0
    MOVER = 1
    ATTACKER = 2
    TARGET = 3
    INTERRUPTER = 4


ROLES = len(Role)
_TOTALS = 8 * (MAX_CARDS // 8 + 1)
_ONE_IN_EACH_BYTE = np.uint64(0x0101010101010101)


def pieces(players: int, kinds: int, most: int) -> list[Piece]:
    """`most` is the highest count of any kind."""
    return [
        Piece("hands", (players, kinds), 0, most, "each seat's hand; the others' are masked"),
        Piece(
            "known",
            (players, kinds),
            0,
            most,
            "gifts that the observer knows each seat to hold; in row 0, its own that a giver knows",
        ),
        Piece("table", (kinds,), 0, most, "the cards of this fight"),
        Piece("last_played", (kinds,), 0, 1, "the top card of the table, one-hot"),
        Piece("discards", (kinds,), 0, most, "the discard pile"),
        Piece("gone", (kinds,), 0, most, "path cards that have left the game"),
        Piece("reshuffled", (kinds,), 0, most, "the last reshuffle, less the observer's draws"),
        Piece("roles", (players, ROLES), 0, 1, "each seat's part in the turn", Role),
        Piece("hand_sizes", (players, DIGITS), 0, 127, "as digits"),
        Piece("ki", (players, DIGITS), -127, 127, "as digits"),
        Piece("charges", (players, DIGITS), 0, 127, "as digits"),
        Piece("bids", (players, DIGITS), -127, 127, "sums of Start Scores, as digits"),
        Piece("question", (len(Question),), 0, 1, "what is asked, one-hot", Question),
        Piece("unblockable", (1,), 0, 1, "whether the attack on top of the table used a charge"),
        Piece("obliged", (1,), 0, 1, "whether a path card forbids the player asked to pass"),
        Piece("passes", (1,), 0, MAX_PLAYERS, "passes in a row, while bidding"),
        Piece("damage", (DIGITS,), -127, 127, "of this fight so far, as digits"),
        Piece("pile_size", (DIGITS,), 0, 127, "cards in the draw pile, as digits"),
        Piece("turn", (DIGITS,), 0, 127, "turns that have been cleared up, as digits"),
        Piece("turns_left", (DIGITS,), 0, 127, "turns until the turn limit, as digits"),
    ]


@compiled
def observe(game: Record, setup: Record, seat: int, reveal: bool, out: Array) -> None:
    observe_hands(game, setup, seat, reveal, out)
    observe_piles(game, setup, seat, out)
    observe_seats(game, setup, seat, out)
    observe_fight(game, setup, out)


@inlined
def count_into(out: Array, at: int, cards: Array) -> None:
    for kind in cards:
        out[np.uintp(at + kind)] += 1


@inlined
def observe_hands(game: Record, setup: Record, seat: int, reveal: bool, out: Array) -> None:
    for places in range(setup.players if reveal else 1):
        hand = cards_in(game, left_of(setup, seat, places))
        count_into(out, setup.at.hands + places * setup.kinds, hand)
    if any_gift(game):
        observe_gifts(game, setup, seat, out)


@inlined
def any_gift(game: Record) -> bool:
    highest: Any = np.int8(NOBODY)
    for at in range(MAX_CARDS):
        highest = max(highest, game.givers[at])
    return highest != NOBODY


@inlined
def observe_gifts(game: Record, setup: Record, seat: int, out: Array) -> None:
    gifts, count = scratch(_TOTALS, np.uint8), 0
    for at in range(zone_start(game, TABLE)):  # lists them with no branch
        gifts[np.uintp(count)] = at
        count += game.givers[at] != NOBODY
    for at in gifts[:count]:
        places = places_from(setup, seat, holder_of(game, at))
        known = (places == 0) | (game.givers[at] == seat)
        out[setup.at.known + places * setup.kinds + game.cards[at]] += known


@inlined
def holder_of(game: Record, at: int) -> int:
    holder = 0
    for seat in range(1, MAX_PLAYERS):
        holder += zone_start(game, seat) <= at
    return holder


@inlined
def observe_piles(game: Record, setup: Record, seat: int, out: Array) -> None:
    put_all(out, setup.at.discards, game.discarded[: setup.kinds])
    count_into(out, setup.at.gone, cards_in(game, GONE))
    put_number(out, setup.at.pile_size, size_of(game, PILE))
    if game.reshuffled:
        observe_reshuffle(game, setup, seat, out[setup.at.reshuffled : setup.at.roles])


@inlined
def observe_reshuffle(game: Record, setup: Record, seat: int, out: Array) -> None:
    """Counts by running totals, which is cheaper than adding each copy to its kind."""
    before = scratch(_TOTALS, np.uint8)
    for copy in range(setup.cards):
        before[copy + 1] = (game.drawn_by[copy] != NOT_SHUFFLED) & (
            game.drawn_by[copy] != np.int8(seat)
        )
    add_up_bytes(before.view(np.uint64)[: setup.cards // 8 + 1])
    earlier = 0
    for kind in range(len(out)):
        so_far = before[setup.first_copy[kind + 1]] + 0
        out[kind], earlier = so_far - earlier, so_far


@inlined
def add_up_bytes(words: Array) -> None:
    """Running totals under 256, eight at once: the product adds each byte to all after it."""
    carried = np.uint64(0)
    for at in range(len(words)):
        words[at] = np.multiply(words[at] + carried, _ONE_IN_EACH_BYTE)
        carried = words[at] >> np.uint64(56)


@inlined
def observe_seats(game: Record, setup: Record, seat: int, out: Array) -> None:
    at = setup.at
    roles, hand_sizes, ki, charges, bids = at.roles, at.hand_sizes, at.ki, at.charges, at.bids
    holders = game.asked, game.mover, game.attacker, game.target, game.interrupter
    for role in range(ROLES):
        places = places_from(setup, seat, holders[role])
        out[np.uintp(roles + places * ROLES + role)] = holders[role] != NOBODY
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        put_number(out, hand_sizes + places * DIGITS, size_of(game, other))
        put_number(out, ki + places * DIGITS, game.scores[other])
        put_number(out, charges + places * DIGITS, game.charges[other])
        put_number(out, bids + places * DIGITS, game.bids[other])


@inlined
def observe_fight(game: Record, setup: Record, out: Array) -> None:
    if size_of(game, TABLE) > 0:
        count_into(out, setup.at.table, cards_in(game, TABLE))
        out[setup.at.last_played + last_played(game)] = 1
    out[setup.at.question + game.question] = 1
    out[setup.at.unblockable] = game.unblockable
    out[setup.at.obliged] = game.obliged
    out[setup.at.passes] = game.passes
    put_number(out, setup.at.damage, game.damage)
    put_number(out, setup.at.turn, game.turn)
    put_number(out, setup.at.turns_left, setup.max_turns - game.turn)


@compiled
def mask_hidden(game: Record, setup: Record, seat: int, out: Array) -> None:
    fill(out[setup.at.hands + setup.kinds : setup.at.known], 0)

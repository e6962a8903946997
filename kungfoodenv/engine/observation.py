"""The observation: rows of counts with a column for each kind, and a row for each seat."""

from enum import IntEnum

import numpy as np

from cardtable.compiler import Array, compiled, inlined, scratch
from cardtable.compiler.vectors import LANES, bits_of, count_bits, lowest_bit, put_vector, vector
from cardtable.core.players import MAX_PLAYERS, NOBODY, left_of, places_from
from cardtable.layout import DIGITS, SectionSpec, fill, put_all, put_number
from kungfoodenv.deck.cards import MAX_CARDS
from kungfoodenv.engine.state import (
    GONE,
    NOT_SHUFFLED,
    PILE,
    TABLE,
    Question,
    Setup,
    State,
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
_TOTALS = LANES * (MAX_CARDS // LANES + 2)
_ONE_IN_EACH_BYTE = np.uint64(0x0101010101010101)


def sections(players: int, kinds: int, most: int) -> list[SectionSpec]:
    """`most` is the highest count of any kind."""
    return [
        SectionSpec("hands", (players, kinds), 0, most, "each seat's hand; the others' are masked"),
        SectionSpec(
            "known",
            (players, kinds),
            0,
            most,
            "gifts that the observer knows each seat to hold; in row 0, its own that a giver knows",
        ),
        SectionSpec("table", (kinds,), 0, most, "the cards of this fight"),
        SectionSpec("last_played", (kinds,), 0, 1, "the top card of the table, one-hot"),
        SectionSpec("discards", (kinds,), 0, most, "the discard pile"),
        SectionSpec("gone", (kinds,), 0, most, "path cards that have left the game"),
        SectionSpec(
            "reshuffled", (kinds,), 0, most, "the last reshuffle, less the observer's draws"
        ),
        SectionSpec("roles", (players, ROLES), 0, 1, "each seat's part in the turn", Role),
        SectionSpec("hand_sizes", (players, DIGITS), 0, 127, "as digits"),
        SectionSpec("ki", (players, DIGITS), -127, 127, "as digits"),
        SectionSpec("charges", (players, DIGITS), 0, 127, "as digits"),
        SectionSpec("bids", (players, DIGITS), -127, 127, "sums of Start Scores, as digits"),
        SectionSpec("question", (len(Question),), 0, 1, "what is asked, one-hot", Question),
        SectionSpec(
            "unblockable", (1,), 0, 1, "whether the attack on top of the table used a charge"
        ),
        SectionSpec("obliged", (1,), 0, 1, "whether a path card forbids the player asked to pass"),
        SectionSpec("passes", (1,), 0, MAX_PLAYERS, "passes in a row, while bidding"),
        SectionSpec("damage", (DIGITS,), -127, 127, "of this fight so far, as digits"),
        SectionSpec("pile_size", (DIGITS,), 0, 127, "cards in the draw pile, as digits"),
        SectionSpec("turn", (DIGITS,), 0, 127, "turns that have been cleared up, as digits"),
        SectionSpec("turns_left", (DIGITS,), 0, 127, "turns until the turn limit, as digits"),
    ]


@compiled
def observe(state: State, setup: Setup, seat: int, reveal: bool, out: Array) -> None:
    observe_hands(state, setup, seat, reveal, out)
    observe_piles(state, setup, seat, out)
    observe_seats(state, setup, seat, out)
    observe_fight(state, setup, out)


@inlined
def count_into(out: Array, at: int, cards: Array) -> None:
    for kind in cards:
        out[np.uintp(at + kind)] += 1


@inlined
def observe_hands(state: State, setup: Setup, seat: int, reveal: bool, out: Array) -> None:
    for places in range(setup.players if reveal else 1):
        hand = cards_in(state, left_of(setup, seat, places))
        count_into(out, setup.at.hands + places * setup.kinds, hand)
    observe_gifts(state, setup, seat, out)


@inlined
def gifts_from(state: State, first: int) -> int:
    """Which of LANES positions, from the `first` on, hold a gift in a hand. A bit mask."""
    in_hands = (1 << min(zone_start(state, TABLE) - first, LANES)) - 1
    return bits_of(vector(state.givers, first, LANES) != NOBODY) & in_hands


@inlined
def any_gift(state: State) -> bool:
    gifts = 0
    for first in range(0, zone_start(state, TABLE), LANES):
        gifts |= gifts_from(state, first)
    return gifts != 0


@inlined
def observe_gifts(state: State, setup: Setup, seat: int, out: Array) -> None:
    for first in range(0, zone_start(state, TABLE), LANES):
        gifts = gifts_from(state, first)
        while gifts:
            at, gifts = first + lowest_bit(gifts), gifts & gifts - 1
            places = places_from(setup, seat, holder_of(state, at))
            known = (places == 0) | (state.givers[at] == seat)
            out[setup.at.known + places * setup.kinds + state.cards[at]] += known


@inlined
def holder_of(state: State, at: int) -> int:
    return count_bits(bits_of(vector(state.zone_starts, 1, MAX_PLAYERS) <= at))


@inlined
def observe_piles(state: State, setup: Setup, seat: int, out: Array) -> None:
    put_all(out, setup.at.discards, state.discarded[: setup.kinds])
    count_into(out, setup.at.gone, cards_in(state, GONE))
    put_number(out, setup.at.pile_size, size_of(state, PILE))
    if state.reshuffled:
        observe_reshuffle(state, setup, seat, out[setup.at.reshuffled : setup.at.roles])


@inlined
def observe_reshuffle(state: State, setup: Setup, seat: int, out: Array) -> None:
    """Counts by running totals, which is cheaper than adding each copy to its kind."""
    totals = scratch(_TOTALS, np.uint8)  # LANES zeros, and then one for each copy
    for first in range(0, setup.cards, LANES):
        fates = vector(state.drawn_by, first, LANES)
        put_vector(totals, LANES + first, LANES, (fates != NOT_SHUFFLED) & (fates != seat))
    add_up_bytes(totals.view(np.uint64)[LANES // 8 : (LANES + setup.cards + 7) // 8])
    earlier = 0
    for kind in range(len(out)):
        so_far = totals[LANES - 1 + setup.first_copy[np.uintp(kind + 1)]] + 0
        out[kind], earlier = so_far - earlier, so_far


@inlined
def add_up_bytes(words: Array) -> None:
    """Running totals under 256, eight at once: the product adds each byte to all after it."""
    carried = np.uint64(0)
    for at in range(len(words)):
        words[at] = np.multiply(words[at] + carried, _ONE_IN_EACH_BYTE)
        carried = words[at] >> np.uint64(56)


@inlined
def observe_seats(state: State, setup: Setup, seat: int, out: Array) -> None:
    at = setup.at
    roles, hand_sizes, ki, charges, bids = at.roles, at.hand_sizes, at.ki, at.charges, at.bids
    holders = state.asked, state.mover, state.attacker, state.target, state.interrupter
    for role in range(ROLES):
        places = places_from(setup, seat, holders[role])
        out[np.uintp(roles + places * ROLES + role)] = holders[role] != NOBODY
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        put_number(out, hand_sizes + places * DIGITS, size_of(state, other))
        put_number(out, ki + places * DIGITS, state.scores[other])
        put_number(out, charges + places * DIGITS, state.charges[other])
        put_number(out, bids + places * DIGITS, state.bids[other])


@inlined
def observe_fight(state: State, setup: Setup, out: Array) -> None:
    if size_of(state, TABLE) > 0:
        count_into(out, setup.at.table, cards_in(state, TABLE))
        out[setup.at.last_played + last_played(state)] = 1
    out[setup.at.question + state.question] = 1
    out[setup.at.unblockable] = state.unblockable
    out[setup.at.obliged] = state.obliged
    out[setup.at.passes] = state.passes
    put_number(out, setup.at.damage, state.damage)
    put_number(out, setup.at.turn, state.turn)
    put_number(out, setup.at.turns_left, setup.max_turns - state.turn)


@compiled
def mask_hidden(state: State, setup: Setup, seat: int, out: Array) -> None:
    fill(out[setup.at.hands + setup.kinds : setup.at.known], 0)

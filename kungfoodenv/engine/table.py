"""Moving cards between zones, and keeping track of who knows of them."""

from cardtable.compiler import Array, compiled, copy_range, inlined
from cardtable.core.players import MAX_PLAYERS, NOBODY, includes
from cardtable.core.rng import Seed, fold_in, randint, shuffle
from cardtable.layout import fill
from kungfoodenv.deck.cards import HAND_SIZE
from kungfoodenv.engine.state import (
    DISCARDS,
    IN_PILE,
    NOT_SHUFFLED,
    PILE,
    TABLE,
    ZONES,
    Setup,
    State,
    cards_in,
    copies_of,
    positions,
    size_of,
    zone_start,
)


@compiled
def deal(state: State, setup: Setup, seed: Seed) -> None:
    """F2."""
    state.rng = fold_in(seed, 0)
    for at in range(setup.cards):
        state.cards[at] = setup.kind_of_copy[at]
    shuffle(state, state.cards[: setup.cards])
    fill(state.givers, NOBODY)
    for zone in range(ZONES + 1):
        dealt = HAND_SIZE * min(zone, int(setup.players), MAX_PLAYERS)
        state.zone_starts[zone] = dealt if zone <= PILE else setup.cards


@compiled
def stack(state: State, setup: Setup, deck: Array) -> None:
    for at in range(setup.cards):
        state.cards[at] = deck[at]


@inlined
def slide(values: Array, source: int, destination: int) -> None:
    """Moves one entry, and those between close up."""
    moved, nearer = values[source], min(source, destination)
    rising = int(source < destination)
    copy_range(values, nearer + 1 - rising, values, nearer + rising, abs(destination - source))
    values[destination] = moved


@compiled
def move(state: State, at: int, source: int, destination: int) -> None:
    """Moves the card at a position of zone `source` to the end of zone `destination`."""
    end = zone_start(state, destination + 1) - (source < destination)
    if destination == DISCARDS:
        state.discarded[state.cards[at]] += 1
    slide(state.cards, at, end)
    slide(state.givers, at, end)
    for zone in range(1, ZONES):
        state.zone_starts[zone] += int(destination < zone) - int(source < zone)


@compiled
def draw(state: State, setup: Setup, seat: int, count: int) -> None:
    """F3."""
    for _ in range(count):
        if size_of(state, PILE) == 0:
            if size_of(state, DISCARDS) == 0:
                return
            reshuffle(state, setup)
        front = zone_start(state, PILE)
        if state.reshuffled:
            note_draw(copies_of(state, setup, state.cards[front]), seat)
        move(state, front, PILE, seat)


@inlined
def note_draw(copies: Array, seat: int) -> None:
    for copy in range(len(copies)):
        if copies[copy] == IN_PILE:
            copies[copy] = seat
            return


@compiled
def reshuffle(state: State, setup: Setup) -> None:
    """F3: the draw pile is empty and lies next to the discards, so only their border moves."""
    state.zone_starts[DISCARDS] = state.zone_starts[DISCARDS + 1]
    shuffle(state, cards_in(state, PILE))
    state.reshuffled = True
    for copy in range(setup.cards):
        kind = setup.kind_of_copy[copy]
        state.drawn_by[copy] = IN_PILE if state.discarded[kind] > 0 else NOT_SHUFFLED
        state.discarded[kind] -= state.discarded[kind] > 0


@compiled
def play_from_hand(state: State, seat: int, kind: int, destination: int) -> None:
    """F4: a card leaves a hand face up, so each giver knows of one copy fewer."""
    told = 0
    for at in positions(state, seat):
        giver = state.givers[at]
        if giver != NOBODY and state.cards[at] == kind and not includes(told, giver):
            told |= 1 << giver
            state.givers[at] = NOBODY
    move(state, unknown_copy(state, seat, kind), seat, destination)


@compiled
def give_random_card(state: State, giver: int, receiver: int) -> None:
    """F4 and F12: the receiver sees which card left the hand; earlier givers lose track."""
    kind = cards_in(state, giver)[randint(state, size_of(state, giver))]
    given_back = False
    for at in positions(state, giver):
        if state.givers[at] != receiver:
            state.givers[at] = NOBODY
        elif state.cards[at] == kind and not given_back:
            state.givers[at], given_back = NOBODY, True
    move(state, unknown_copy(state, giver, kind), giver, receiver)
    state.givers[zone_start(state, receiver + 1) - 1] = giver


@inlined
def unknown_copy(state: State, seat: int, kind: int) -> int:
    at = zone_start(state, seat)
    while state.cards[at] != kind or state.givers[at] != NOBODY:
        at += 1
    return at


@inlined
def clear_table(state: State) -> None:
    for _ in range(size_of(state, TABLE)):
        move(state, zone_start(state, TABLE), TABLE, DISCARDS)

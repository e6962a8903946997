"""Moving cards between zones, and keeping track of who knows of them."""

from cardtable.chance import Seed, below, derive, shuffle
from cardtable.jit import Array, Record, compiled, copy_range, inlined
from cardtable.kernels import fill
from cardtable.seats import MAX_PLAYERS, NOBODY, includes
from kungfoodenv.deck import HAND_SIZE
from kungfoodenv.state import (
    DISCARDS,
    IN_PILE,
    NOT_SHUFFLED,
    PILE,
    TABLE,
    ZONES,
    cards_in,
    copies_of,
    positions,
    size_of,
    zone_start,
)


@compiled
def deal(game: Record, setup: Record, seed: Seed) -> None:
    """F2."""
    game.rng = derive(seed, 0)
    for at in range(setup.cards):
        game.cards[at] = setup.kind_of_copy[at]
    shuffle(game, game.cards[: setup.cards])
    fill(game.givers, NOBODY)
    for zone in range(ZONES + 1):
        dealt = HAND_SIZE * min(zone, int(setup.players), MAX_PLAYERS)
        game.zone_starts[zone] = dealt if zone <= PILE else setup.cards


@compiled
def stack(game: Record, setup: Record, deck: Array) -> None:
    for at in range(setup.cards):
        game.cards[at] = deck[at]


@inlined
def slide(values: Array, source: int, destination: int) -> None:
    """Moves one entry, and those between close up."""
    moved, nearer = values[source], min(source, destination)
    rising = int(source < destination)
    copy_range(values, nearer + 1 - rising, values, nearer + rising, abs(destination - source))
    values[destination] = moved


@compiled
def move(game: Record, at: int, source: int, destination: int) -> None:
    """Moves the card at a position of zone `source` to the end of zone `destination`."""
    end = zone_start(game, destination + 1) - (source < destination)
    if destination == DISCARDS:
        game.discarded[game.cards[at]] += 1
    slide(game.cards, at, end)
    slide(game.givers, at, end)
    for zone in range(1, ZONES):
        game.zone_starts[zone] += int(destination < zone) - int(source < zone)


@compiled
def draw(game: Record, setup: Record, seat: int, count: int) -> None:
    """F3."""
    for _ in range(count):
        if size_of(game, PILE) == 0:
            if size_of(game, DISCARDS) == 0:
                return
            reshuffle(game, setup)
        front = zone_start(game, PILE)
        if game.reshuffled:
            note_draw(copies_of(game, setup, game.cards[front]), seat)
        move(game, front, PILE, seat)


@inlined
def note_draw(copies: Array, seat: int) -> None:
    for copy in range(len(copies)):
        if copies[copy] == IN_PILE:
            copies[copy] = seat
            return


@compiled
def reshuffle(game: Record, setup: Record) -> None:
    """F3: the draw pile is empty and lies next to the discards, so only their border moves."""
    game.zone_starts[DISCARDS] = game.zone_starts[DISCARDS + 1]
    shuffle(game, cards_in(game, PILE))
    game.reshuffled = True
    for copy in range(setup.cards):
        kind = setup.kind_of_copy[copy]
        game.drawn_by[copy] = IN_PILE if game.discarded[kind] > 0 else NOT_SHUFFLED
        game.discarded[kind] -= game.discarded[kind] > 0


@compiled
def play_from_hand(game: Record, seat: int, kind: int, destination: int) -> None:
    """F4: a card leaves a hand face up, so each giver knows of one copy fewer."""
    told = 0
    for at in positions(game, seat):
        giver = game.givers[at]
        if giver != NOBODY and game.cards[at] == kind and not includes(told, giver):
            told |= 1 << giver
            game.givers[at] = NOBODY
    move(game, unknown_copy(game, seat, kind), seat, destination)


@compiled
def give_random_card(game: Record, giver: int, receiver: int) -> None:
    """F4 and F12: the receiver sees which card left the hand; earlier givers lose track."""
    kind = cards_in(game, giver)[below(game, size_of(game, giver))]
    given_back = False
    for at in positions(game, giver):
        if game.givers[at] != receiver:
            game.givers[at] = NOBODY
        elif game.cards[at] == kind and not given_back:
            game.givers[at], given_back = NOBODY, True
    move(game, unknown_copy(game, giver, kind), giver, receiver)
    game.givers[zone_start(game, receiver + 1) - 1] = giver


@inlined
def unknown_copy(game: Record, seat: int, kind: int) -> int:
    at = zone_start(game, seat)
    while game.cards[at] != kind or game.givers[at] != NOBODY:
        at += 1
    return at


@inlined
def clear_table(game: Record) -> None:
    for _ in range(size_of(game, TABLE)):
        move(game, zone_start(game, TABLE), TABLE, DISCARDS)

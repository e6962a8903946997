"""A seat's position at the start of a turn before the call, for `agents.outlook`."""

from cardtable.jit import Array, Record, compiled, inlined
from cardtable.layout import put_row
from cardtable.seats import left_of, places_from
from kabooenv.cards import KIND
from kabooenv.state import NONE, knows, rank_of, slots_of, top_discard, value_of

LOW = 3


@compiled
def describe(game: Record, setup: Record, seat: int, traits: Array) -> None:
    at, ranks = describe_hand(game, setup, seat, traits)
    at = describe_knowledge(game, setup, seat, ranks, traits, at)
    wait = places_from(setup, game.mover, seat)
    top = value_of(game, top_discard(game)) if game.discard_size > 0 and wait == 0 else 10
    put_row(
        traits, at, (wait == 0, wait / setup.players, max(0, LOW + 1 - top) / 3, setup.players / 4)
    )


@inlined
def describe_hand(game: Record, setup: Record, seat: int, traits: Array) -> tuple[int, int]:
    """Returns the next trait's place, and the set of ranks that the seat knows it holds."""
    total, cards = game.fines[seat] + 0, game.hand_sizes[seat]
    unseen = unseen_high = high = twins = ranks = outs = low_total = worst = second = 0
    exposed = exposed_low = red_kings = 0
    for card in slots_of(game, setup, seat):
        if card == NONE:
            continue
        value, known, rank = value_of(game, card), knows(game, seat, card), rank_of(game, card)
        watched = game.seen[card] & ~(1 << seat) != 0
        total, low_total = total + value, low_total + value * (value <= LOW)
        worst, second = max(worst, value), max(second, min(worst, value))
        unseen, unseen_high = unseen + (not known), unseen_high + (not known and value > LOW)
        exposed, exposed_low = exposed + watched, exposed_low + (watched and value <= 1)
        red_kings += value < 0
        if known:
            high += value > LOW
            twins += ranks >> rank & 1
            outs += game.stock[KIND[game.face[card]]] * (value > 1)
            ranks |= 1 << rank
    ready = unseen == 0 and total <= LOW
    size = cards / 2, cards == 1, cards == 2, unseen / 2, unseen == 0, unseen_high / 2, high / 2
    sums = min(total, 40) / 10, min(total, 8) / 4, low_total / 3, worst / 5, second / 5
    near = ready, ready * total / 2, total - worst <= 1, total - worst <= LOW, red_kings
    put_row(traits, 0, (*size, *sums, *near, twins, outs / 4, exposed / 2, exposed_low))
    return 21, ranks


@inlined
def describe_knowledge(
    game: Record, setup: Record, seat: int, ranks: int, traits: Array, at: int
) -> int:
    """What the seat knows of other hands, and what of theirs would let it tap."""
    known = private = low = outs = shared = feeders = 0
    fewest = setup.slots + 0
    for places in range(1, setup.players):
        holder = left_of(setup, seat, places)
        fewest = min(fewest, game.hand_sizes[holder])
        for card in slots_of(game, setup, holder):
            if card == NONE:
                continue
            matches = ranks >> rank_of(game, card) & 1
            feeders += matches * (value_of(game, card) > LOW)
            if knows(game, seat, card):
                known, private = known + 1, private + (not knows(game, holder, card))
                low, shared = low + (value_of(game, card) <= 1), shared + matches
                outs += game.stock[KIND[game.face[card]]]
    put_row(traits, at, (known / 2, private, low, outs / 4, shared, feeders, fewest / 2))
    return at + 7

"""How the heuristic uses the effects of K9. Cards are indices into its `MIND`."""

from agents.kaboo.judgement import card_at, moving_gain
from cardtable.jit import Record, compiled, inlined
from cardtable.seats import NOBODY
from kabooenv.cards import JACK, KING, QUEEN
from kabooenv.legal import may_name
from kabooenv.state import NONE, knows

NO_GAIN = -1e9


@compiled
def effect_gain(game: Record, setup: Record, style: Record, mind: Record, rank: int) -> float:
    if JACK <= rank <= KING:
        return style.swap * max(0.0, best_swap(game, setup, style, mind, rank)[0])
    if 7 <= rank <= 10:
        own = rank <= 8
        if best_peek(game, setup, style, mind, own) != NONE:
            return sight_gain(game, style, own)
    return 0.0


@inlined
def sight_gain(game: Record, style: Record, own: bool) -> float:
    gain = style.peek_own if own else style.peek_other
    return gain if game.caller == NOBODY else style.last_sight * gain


@compiled
def best_peek(game: Record, setup: Record, style: Record, mind: Record, own: bool) -> int:
    best, best_gain = NONE, NO_GAIN
    for at in range(mind.own) if own else range(mind.own, mind.count):
        card, holder = card_at(game, mind, at), mind.holders[at]
        if not knows(game, mind.me, card) and may_name(game, setup, mind.me, holder):
            gain = mind.stakes[holder] + style.peek_at_unseen * (not knows(game, holder, card))
            gain += 0.1 * (1.0 if own else style.peek_at_high) * mind.values[at]
            if gain > best_gain:
                best, best_gain = at, gain
    return best


@inlined
def swap_gain(
    game: Record, setup: Record, style: Record, mind: Record, one: int, other: int
) -> float:
    if mind.holders[one] == mind.holders[other]:
        return 0.0
    there = moving_gain(game, setup, style, mind, one, mind.holders[other])
    return there + moving_gain(game, setup, style, mind, other, mind.holders[one])


@inlined
def pair_gain(
    game: Record, setup: Record, style: Record, mind: Record, rank: int, one: int, other: int
) -> float:
    """The gain from naming these two cards, with what a queen or a king lets one see."""
    gain = swap_gain(game, setup, style, mind, one, other)
    sees_one = not knows(game, mind.me, card_at(game, mind, one))
    sees_other = not knows(game, mind.me, card_at(game, mind, other))
    if rank == JACK:
        return gain
    if one < mind.own <= other and sees_other:
        gain += style.queen_sight * sight_gain(game, style, True)
    if rank == QUEEN:
        return gain
    looking = sees_one * sight_gain(game, style, one < mind.own)
    looking += sees_other * sight_gain(game, style, other < mind.own)
    choice = (
        style.king_choice * (sees_one + sees_other) * (mind.holders[one] != mind.holders[other])
    )
    return max(gain, looking) + choice


@compiled
def best_swap(
    game: Record, setup: Record, style: Record, mind: Record, rank: int
) -> tuple[float, int, int]:
    """The best two cards to name, and the gain. Keeps to the first, if that is named already."""
    best = NO_GAIN, NONE, NONE
    named = game.first_place != NONE
    for one in range(mind.own if rank == QUEEN else mind.count):
        if named and mind.places[one] != game.first_place:
            continue
        if not may_name(game, setup, mind.me, mind.holders[one]):
            continue
        for other in range(mind.own if rank == QUEEN else 0 if named else one + 1, mind.count):
            if other != one and may_name(game, setup, mind.me, mind.holders[other]):
                gain = pair_gain(game, setup, style, mind, rank, one, other)
                if gain > best[0]:
                    best = gain, one, other
    return best

"""A seat's position at the start of any turn, for the value network by which luck is measured."""

import numpy as np

from agents.kaboo.value_features import value_features as search_features
from cardtable.compiler import Array, compiled, inlined
from cardtable.core.players import NOBODY, includes, left_of
from cardtable.layout import put_row
from kabooenv.engine.cards import KIND_RANK, KIND_VALUE
from kabooenv.engine.scoring import may_call, total
from kabooenv.engine.state import NONE, Setup, State, kind_of, knows, rank_of, slots_of, top_discard

_KNOWN, _UNKNOWN, _OUTS, _STANDING = 32, 47, 62, 82  # where each part starts


@compiled
def value_features(state: State, setup: Setup, seat: int, features: Array) -> None:
    search_features(state, setup, seat, features)
    for card in slots_of(state, setup, seat):
        if card != NONE:
            part = _KNOWN if knows(state, seat, card) else _UNKNOWN
            features[part + kind_of(state, card)] += 1
    describe_outs(state, setup, seat, features)
    describe_standing(state, setup, seat, features)


@inlined
def describe_outs(state: State, setup: Setup, seat: int, features: Array) -> None:
    """What the top discard, and the cards of the pile in any order, would do for the seat."""
    own = watched = theirs = rivals = unseen_twins = worst = 0  # the first four are sets of ranks
    for place in range(setup.places):
        card = state.slots[place]
        if card == NONE:
            continue
        rank, is_watched = 1 << rank_of(state, card), state.seen[card] & ~(1 << seat) != 0
        if setup.owner[place] != seat:
            theirs |= rank * knows(state, seat, card)
            rivals |= rank * is_watched
        elif knows(state, seat, card):
            own, worst = own | rank, max(worst, KIND_VALUE[kind_of(state, card)])
        watched |= rank * (setup.owner[place] == seat and is_watched)
    for card in slots_of(state, setup, seat):
        if card != NONE and not knows(state, seat, card):
            unseen_twins += own >> rank_of(state, card) & 1

    held = total(state, setup, seat)
    room = setup.call_threshold - (held - worst)  # for a card in place of the worst
    taps = steals = losses = low = enough = peeks = swaps = 0
    for card in state.pile[: state.pile_size]:
        kind = kind_of(state, card)
        rank, value = KIND_RANK[kind], KIND_VALUE[kind]
        taps, steals = taps + (own >> rank & 1), steals + (theirs >> rank & 1)
        losses += (watched | own & rivals) >> rank & 1
        low, enough = low + (value <= 2), enough + (value <= room)
        peeks, swaps = peeks + (7 <= rank <= 8), swaps + (rank > 10)
    scale = 6 / max(state.pile_size, 1)
    pile = taps * scale, steals * scale, losses * scale, low * scale, enough * scale / 2
    put_row(features, _OUTS, (*pile, peeks * scale, swaps * scale / 2, unseen_twins))
    put_row(features, _OUTS + 8, (own & rivals != 0, own & watched != 0, room >= -1, room >= 2))

    if state.discard_size > 0 and state.mover == seat:
        kind = kind_of(state, top_discard(state))
        rank, value = KIND_RANK[kind], KIND_VALUE[kind]
        gain = max(0, worst - value) / 5
        matches = own >> rank & 1, theirs >> rank & 1, rivals >> rank & 1
        put_row(features, _OUTS + 12, (*matches, value <= room, gain, value < 0, value <= 1))


@inlined
def describe_standing(state: State, setup: Setup, seat: int, features: Array) -> None:
    held, least, fewest = total(state, setup, seat), 1 << 30, 1 << 30
    for places in range(1, setup.players):
        other = left_of(setup, seat, places)
        least, fewest = min(least, total(state, setup, other)), min(fewest, state.scores[other])
    lead, is_called = least - held, state.caller != NOBODY
    steps = held <= -1, held <= 0, held <= 1, held <= 2, held <= 3, held <= 5, held <= 8
    margin = lead > 0, lead == 0, lead == -1, max(-10, min(10, lead)) / 5, min(held, 60) / 20
    to_move = is_called and (state.mover == seat or includes(state.yet_to_move, seat))
    call = state.caller == seat, is_called, to_move, may_call(state, setup, seat)
    clock = min(state.turn, 40) / 20, state.turn + 2 * setup.players >= setup.max_turns
    put_row(features, _STANDING, (*steps, *margin, *call, *clock, setup.pairs, setup.claims))
    if setup.rounds > 1:
        to_come, ahead = setup.rounds - 1 - state.round_number, fewest - state.scores[seat]
        spread = 15 * np.sqrt(to_come + 0.5)
        now, at_once = clipped(ahead / spread), clipped((ahead + lead) / spread)
        stakes = clipped((ahead - held) / spread), clipped((ahead + least) / spread)
        last = to_come == 0, to_come == 0 and ahead > held, to_come == 0 and ahead + least < 0
        put_row(features, _STANDING + 20, (1.0, 10 / spread, now, at_once, *stakes, *last))


@inlined
def clipped(value: float) -> float:
    return max(-4.0, min(4.0, value))

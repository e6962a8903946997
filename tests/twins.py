"""Twins: two games that differ only in what one seat has not seen.

They are made by moving cards about in the state, and not by `sample_world`, which they test.
`check_game` can only swap cards before the deal; these are twins at any point of a game. To
check a bot, let it act with the same seed in `env` and in `twin_of(env, seat, rng)`.
"""

import random

from cardtable.core.players import NOBODY
from cardtable.testing import sampled_difference, shown_difference
from kungfoodenv.engine.state import IN_PILE, PILE
from tests.playing import choose, legal_actions


def twin_of(env, seat, rng, same_chance=False):
    """A game in which the cards that `seat` has not seen lie elsewhere. `rng` is a `Random`.

    Later shuffles and tosses differ too, unless `same_chance` is set.
    """
    states = env.states.copy()
    state = states.games[0]
    _MOVE_UNSEEN[env.game.name](state, env.rules, seat, rng)
    if not same_chance:
        for field in {"rng", "seed"} & set(state.dtype.names):
            state[field] = rng.getrandbits(64)
    return type(env).resume(states, 0)


def _move_unseen_kaboo(state, rules, seat, rng):
    by_shuffle = {}
    for card in range(len(rules.cards)):
        if not state["seen"][card] >> seat & 1:
            by_shuffle.setdefault(state["shuffle_of"][card], []).append(card)
    for cards in by_shuffle.values():
        state["face"][cards] = state["face"][rng.sample(cards, len(cards))]
        for card in cards:
            if state["called_with"][card]:
                state["call_faces"][state["called_with"][card] - 1] = state["face"][card]


def _move_unseen_kungfood(state, rules, seat, rng):
    cards, givers, starts = state["cards"], state["givers"], state["zone_starts"].tolist()
    held = {
        at: holder
        for holder in range(rules.num_players)
        for at in range(starts[holder], starts[holder + 1])
        if seat not in (holder, givers[at])
    }
    pile = list(range(starts[PILE], starts[PILE + 1]))
    givers[list(held)] = NOBODY
    if state["reshuffled"]:
        for at, other in zip(held, pile, strict=False):
            _draw_otherwise(state, rules, held[at], at, other)
    for places in [list(held), pile] if state["reshuffled"] else [[*held, *pile]]:
        cards[places] = cards[rng.sample(places, len(places))]


def _draw_otherwise(state, rules, holder, in_hand, in_pile):
    """If a card in a hand can have come from the last reshuffle, trades it for one of the pile."""
    cards, fates, ids = state["cards"], state["drawn_by"], rules.deck.ids
    copies = list(zip(rules.cards, fates.tolist(), strict=False))
    drawn, left = (ids[cards[in_hand]], holder), (ids[cards[in_pile]], IN_PILE)
    if drawn in copies:
        fates[copies.index(drawn)], fates[copies.index(left)] = IN_PILE, holder
        cards[[in_hand, in_pile]] = cards[[in_pile, in_hand]]


_MOVE_UNSEEN = {"kaboo": _move_unseen_kaboo, "kungfood": _move_unseen_kungfood}


def assert_same_for(seat, env, twin):
    assert not shown_difference(seat, env.states, twin.states)
    assert not sampled_difference(seat, env.states, twin.states)


def assert_no_leak(env, seat, seed=0, steps=4):
    """Holds a game against a twin, now and for a few steps that show the seat the same cards."""
    rng = random.Random(seed)
    assert_same_for(seat, env, twin_of(env, seat, rng))
    env, twin = env.clone(), twin_of(env, seat, rng, same_chance=True)
    for _ in range(steps):
        if env.outcome is not None or (action := choose(env, rng)) not in legal_actions(twin):
            return
        env.step(action)
        twin.step(action)
        if env.states.games["scored"] or _cards_seen(env, seat) != _cards_seen(twin, seat):
            return
        assert_same_for(seat, env, twin)


def _cards_seen(env, seat):
    view = vars(env.seat(env.possible_agents[seat]).view)
    return [view.get(field) for field in ("slots", "held", "hand", "known", "discards")]

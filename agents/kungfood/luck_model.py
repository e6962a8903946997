"""Where chance lies in Kung Food: the pile, reshuffles, gifts and tied bids."""

import numpy as np

from agents.kungfood.luck_features import value_features as value_features
from cardtable.compiler import compiled, inlined, scratch
from cardtable.core.game import Rules
from cardtable.core.rng import Seed, fold_in, reseed, shuffle
from kungfoodenv.deck.cards import MAX_CARDS, MAX_KINDS
from kungfoodenv.engine.state import PILE, Question, Setup, State, cards_in, size_of

BRANCHES = 12


def lookahead(rules: Rules) -> tuple[float, ...]:
    """One card can turn a fight in ways that no small network foresees, so fights are played.

    The weights add up to less than 1, to allow for error.
    """
    return (0.0, 0.35, 0.45) if rules.num_players == 2 else (0.9,)


@compiled
def shuffle_future(state: State, setup: Setup, seed: Seed) -> None:
    """The whole deck is shuffled and the pile picked from it, so like piles get like orders."""
    reseed(state, seed)
    pile, counts = cards_in(state, PILE), scratch(MAX_KINDS, np.int64)
    for kind in pile:
        counts[kind] += 1
    copies, size = scratch(MAX_CARDS, np.int64)[: setup.cards], 0
    for copy in range(len(copies)):
        copies[copy] = copy
    shuffle(state, copies)
    for copy in copies:
        kind = setup.kind_of_copy[copy]
        if copy < setup.first_copy[kind] + counts[kind]:
            pile[size] = kind
            size += 1


@compiled
def branch(state: State, setup: Setup, seed: Seed, index: int) -> float:
    """One shuffle, cut at a different place for each branch, so that they share few draws."""
    shuffle_future(state, setup, seed)
    reseed(state, fold_in(seed, index))
    pile = cards_in(state, PILE)
    cut = index * len(pile) // BRANCHES
    for at in range(len(pile) - cut):
        pile[at], pile[at + cut] = pile[at + cut], pile[at]
    return 1 / BRANCHES


@inlined
def is_chance(before: State, after: State, setup: Setup) -> bool:
    return after.rng != before.rng or size_of(after, PILE) != size_of(before, PILE)


@inlined
def can_estimate(state: State) -> bool:
    return state.question == Question.TURN

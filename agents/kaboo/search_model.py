"""What the search needs to know about Kaboo."""

import numpy as np

from agents.description import Budget, NetworkBudget
from agents.kaboo.belief_features import belief_features as belief_features
from agents.kaboo.evidence import likelihood
from agents.kaboo.value_features import LOW
from agents.kaboo.value_features import value_features as value_features
from cardtable.compiler import Array, compiled, inlined, scratch
from cardtable.core.game import Rules
from cardtable.core.players import NOBODY
from cardtable.core.rng import Seed, randint, uniform
from cardtable.core.state import is_over, win_share
from kabooenv.engine.cards import MAX_CARDS
from kabooenv.engine.sampling import list_hidden, redeal, swap_faces
from kabooenv.engine.scoring import call_excess, score_reward
from kabooenv.engine.state import (
    NONE,
    Action,
    Question,
    Setup,
    State,
    kind_of,
    knows,
    named_place,
    rank_of,
    top_discard,
)

SWEEPS = 8  # tries at a new face for each card that there is evidence about


def budget(rules: Rules) -> Budget:
    simulations, turns = (8000, 3) if rules.num_players == 2 else (6000, 4)
    return Budget(simulations if is_usual(rules.setup[0]) else simulations // 6, turns)


def network_budget(rules: Rules) -> NetworkBudget:
    """The critic knows only the win, and the belief only the usual totals and calls."""
    setup = rules.setup[0]
    is_known = setup["call_threshold"] == LOW and not (setup["pairs"] or setup["claims"])
    simulations = 4800 // max(rules.num_players, 4)  # a rollout goes once round the table
    proposals = 12 if is_known else 1
    if setup["score_reward"]:
        return NetworkBudget(simulations // 4, turns=0, eta=25.0, reach=9.0, proposals=proposals)
    return NetworkBudget(simulations, turns=1, eta=400.0, reach=9.0, proposals=proposals)


@inlined
def is_usual(setup: Setup) -> bool:
    """The value network knows one round of the usual rules. Other rollouts finish the round."""
    is_one_round = setup.rounds == 1 and not setup.score_reward
    has_usual_calls = setup.call_threshold == LOW and not (setup.pairs or setup.callers_only)
    return is_one_round and has_usual_calls and setup.is_full_game


@compiled
def prune(state: State, setup: Setup, mask: Array) -> None:
    """Leaves out the actions that are not worth a simulation."""
    mask[Action.COUNTER] &= setup.callers_only
    is_tap = state.question in (Question.TAP, Question.TAP_AGAIN)
    is_peek = state.question in (Question.PEEK_OWN, Question.PEEK_OTHER)
    for action in range(Action.SLOT.value, len(mask) if is_tap or is_peek else 0):
        if mask[action]:
            card = state.slots[named_place(state, setup, action)]
            mask[action] = (
                is_worth_a_tap(state, card) if is_tap else not knows(state, state.asked, card)
            )
    if is_peek:
        mask[Action.PASS] = 0


@inlined
def is_worth_a_tap(state: State, card: int) -> bool:
    if knows(state, state.asked, card):
        return rank_of(state, card) == rank_of(state, top_discard(state))
    return state.caller != NOBODY


@compiled
def determinize(state: State, setup: Setup, seat: int, seed: Seed) -> None:
    """A redeal, then Metropolis swaps that make it fit how the others have played."""
    redeal(state, setup, seat, seed)
    hidden, telling = scratch(MAX_CARDS, np.int64), scratch(MAX_CARDS, np.int8)
    count = list_hidden(state, setup, seat, hidden)
    for card in state.slots[: setup.places]:
        if card != NONE and not knows(state, seat, card):
            telling[card] = state.seen[card] != 0
    for _ in range(SWEEPS):
        for card in hidden[:count]:
            if telling[card]:
                try_swap(state, setup, telling, card, hidden[randint(state, count)])


@inlined
def try_swap(state: State, setup: Setup, telling: Array, one: int, other: int) -> None:
    if state.shuffle_of[one] != state.shuffle_of[other]:
        return
    before = plausibility(state, telling, one) * plausibility(state, telling, other)
    swap_faces(state, one, other)
    after = plausibility(state, telling, one) * plausibility(state, telling, other)
    touches_call = state.called_with[one] or state.called_with[other]
    if uniform(state) * before >= after or (touches_call and call_excess(state, setup) > 0):
        swap_faces(state, one, other)


@inlined
def plausibility(state: State, telling: Array, card: int) -> float:
    """How likely the play so far is, if the card has the face that it now has."""
    if not telling[card]:
        return 1.0
    notes = state.kept[card] != 0, state.ceiling[card], state.passed[card]
    return likelihood(kind_of(state, card), *notes)


@inlined
def can_estimate(world: State, setup: Setup) -> bool:
    is_early = world.caller == NOBODY and world.turn + 3 * setup.players < setup.max_turns
    return world.question == Question.START and is_early and is_usual(setup)


@inlined
def terminal_value(world: State, setup: Setup, seat: int) -> float:
    if setup.score_reward or not is_over(world):
        return score_reward(world, setup, seat)
    return win_share(world, seat)

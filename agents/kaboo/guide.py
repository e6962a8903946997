"""What the search needs to know about Kaboo."""

import numpy as np

from agents.kaboo.evidence import likelihood
from agents.kaboo.traits import LOW
from agents.kaboo.traits import describe as describe
from agents.search import Effort
from cardtable.chance import Seed, below, uniform
from cardtable.jit import Array, Record, compiled, inlined, scratch
from cardtable.options import Rules
from cardtable.seats import NOBODY
from cardtable.state import is_over, win_share
from kabooenv.cards import KIND, MAX_CARDS
from kabooenv.sampling import list_hidden, redeal, swap_faces
from kabooenv.scoring import call_excess, score_reward
from kabooenv.state import (
    NONE,
    Action,
    Question,
    knows,
    named_place,
    rank_of,
    top_discard,
)

SWEEPS = 8  # tries at a new face for each card that there is evidence about


def effort(rules: Rules) -> Effort:
    simulations, turns = (8000, 3) if rules.num_players == 2 else (6000, 4)
    return Effort(simulations if is_usual(rules.setup[0]) else simulations // 6, turns)


@inlined
def is_usual(setup: Record) -> bool:
    """The outlook knows one round under the usual rules. Other rollouts go to the round's end."""
    is_one_round = setup.rounds == 1 and not setup.score_reward
    return is_one_round and setup.call_threshold == LOW and not (setup.pairs or setup.callers_only)


@compiled
def narrow(game: Record, setup: Record, mask: Array) -> None:
    """Leaves out the actions that are not worth a simulation."""
    mask[Action.COUNTER] &= setup.callers_only
    is_tap = game.question in (Question.TAP, Question.TAP_AGAIN)
    is_peek = game.question in (Question.PEEK_OWN, Question.PEEK_OTHER)
    for action in range(Action.SLOT.value, len(mask) if is_tap or is_peek else 0):
        if mask[action]:
            card = game.slots[named_place(game, setup, action)]
            mask[action] = (
                is_worth_a_tap(game, card) if is_tap else not knows(game, game.asked, card)
            )
    if is_peek:
        mask[Action.PASS] = 0


@inlined
def is_worth_a_tap(game: Record, card: int) -> bool:
    if knows(game, game.asked, card):
        return rank_of(game, card) == rank_of(game, top_discard(game))
    return game.caller != NOBODY


@compiled
def imagine(game: Record, setup: Record, seat: int, seed: Seed) -> None:
    """A redeal, then Metropolis swaps that make it fit how the others have played."""
    redeal(game, setup, seat, seed)
    hidden, telling = scratch(MAX_CARDS, np.int64), scratch(MAX_CARDS, np.int8)
    count = list_hidden(game, setup, seat, hidden)
    for card in game.slots[: setup.places]:
        if card != NONE and not knows(game, seat, card):
            telling[card] = game.seen[card] != 0
    for _ in range(SWEEPS):
        for card in hidden[:count]:
            if telling[card]:
                try_swap(game, setup, telling, card, hidden[below(game, count)])


@inlined
def try_swap(game: Record, setup: Record, telling: Array, one: int, other: int) -> None:
    if game.shuffle_of[one] != game.shuffle_of[other]:
        return
    before = plausibility(game, telling, one) * plausibility(game, telling, other)
    swap_faces(game, one, other)
    after = plausibility(game, telling, one) * plausibility(game, telling, other)
    touches_call = game.called_with[one] or game.called_with[other]
    if uniform(game) * before >= after or (touches_call and call_excess(game, setup) > 0):
        swap_faces(game, one, other)


@inlined
def plausibility(game: Record, telling: Array, card: int) -> float:
    """How likely the play so far is, if the card has the face that it now has."""
    if not telling[card]:
        return 1.0
    notes = game.kept[card] != 0, game.ceiling[card], game.passed[card]
    return likelihood(KIND[game.face[card]], *notes)


@inlined
def has_outlook(world: Record, setup: Record) -> bool:
    is_early = world.caller == NOBODY and world.turn + 3 * setup.players < setup.max_turns
    return world.question == Question.START and is_early and is_usual(setup)


@inlined
def appraise(world: Record, setup: Record, seat: int) -> float:
    if setup.score_reward or not is_over(world):
        return score_reward(world, setup, seat)
    return win_share(world, seat)

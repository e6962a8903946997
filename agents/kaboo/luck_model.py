"""Where chance lies in Kaboo: the pile, reshuffles, the order of tapping and the next deal."""

from agents.kaboo.luck_features import value_features as value_features
from cardtable.compiler import compiled, inlined
from cardtable.core.game import Rules
from cardtable.core.players import count_seats
from cardtable.core.rng import Seed, fold_in, next_seed, reseed, shuffle
from kabooenv.engine.cards import NUM_KINDS
from kabooenv.engine.state import NONE, Question, Setup, State, kind_of, rank_of, top_discard

BRANCHES = NUM_KINDS


def lookahead(rules: Rules) -> tuple[float, ...]:
    """The next turn is mostly its draw, so playing it adds noise. Less than 1 allows for error."""
    return (0.9,)


@compiled
def shuffle_future(state: State, setup: Setup, seed: Seed) -> None:
    reseed(state, seed)
    state.seed = next_seed(state)  # of the rounds to come
    shuffle(state, state.pile[: state.pile_size])


@compiled
def branch(state: State, setup: Setup, seed: Seed, index: int) -> float:
    """Each kind in turn is the next card, so the mean over a draw is exact."""
    shuffle_future(state, setup, fold_in(seed, index))
    pile, copies = state.pile[: state.pile_size], 0
    if not len(pile):
        return 1 / BRANCHES
    for at in range(len(pile) - 1, -1, -1):
        if kind_of(state, pile[at]) == index:
            if not copies:
                pile[at], pile[-1] = pile[-1], pile[at]
            copies += 1
    shuffle(state, pile[:-1])
    return copies / len(pile)


@compiled
def is_chance(before: State, after: State, setup: Setup) -> bool:
    if after.question == Question.TAP and setup.random_taps and is_race(after, setup):
        return True
    is_shuffled = after.shuffles != before.shuffles or after.round_number != before.round_number
    return is_shuffled or after.pile_size != before.pile_size


@inlined
def is_race(state: State, setup: Setup) -> bool:
    """Whether it matters who is asked first: several who may still tap know of a match."""
    tappers = 0
    for card in state.slots[: setup.places]:
        if card != NONE and rank_of(state, card) == rank_of(state, top_discard(state)):
            tappers |= state.seen[card]
    return count_seats(tappers & (state.yet_to_tap | 1 << state.asked)) > 1


@inlined
def can_estimate(state: State) -> bool:
    return state.question == Question.START

"""What the search needs to know about Kung Food."""

from agents.description import Budget, NetworkBudget
from agents.kungfood.belief_features import belief_features as belief_features
from agents.kungfood.value_features import value_features as value_features
from cardtable.compiler import Array, compiled, inlined
from cardtable.core.game import Rules
from cardtable.core.rng import Seed
from cardtable.core.state import win_share
from kungfoodenv.engine.sampling import redeal
from kungfoodenv.engine.state import Question, Setup, State


def budget(rules: Rules) -> Budget:
    """With more players the end is far off, and errors of value outweigh most true edges."""
    return Budget(2500, 2) if rules.num_players == 2 else Budget(1500, 1, doubt=0.06)


def budget_v1(rules: Rules) -> Budget:
    """In `kungfood-v1` the end is nearer, so longer rollouts pay at a large table."""
    return Budget(600, 2) if rules.num_players == 2 else Budget(400, 4, doubt=0.01)


def network_budget(rules: Rules) -> NetworkBudget:
    return NetworkBudget(320, turns=1, eta=400.0, reach=4.0, proposals=8)


@compiled
def prune(state: State, setup: Setup, mask: Array) -> None:
    """A wrong call is not worth a simulation."""
    if state.question == Question.SAY:
        mask[:] = 0


@inlined
def determinize(state: State, setup: Setup, seat: int, seed: Seed) -> None:
    redeal(state, setup, seat, seed)


@inlined
def can_estimate(world: State, setup: Setup) -> bool:
    """The last turns before the limit are played out."""
    return world.question == Question.TURN and world.turn + setup.players < setup.max_turns


@inlined
def terminal_value(world: State, setup: Setup, seat: int) -> float:
    return win_share(world, seat)

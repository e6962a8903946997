"""What the search needs to know about Kung Food."""

from agents.kungfood.traits import describe as describe
from agents.search import Effort
from cardtable.chance import Seed
from cardtable.jit import Array, Record, compiled, inlined
from cardtable.options import Rules
from cardtable.state import win_share
from kungfoodenv.sampling import redeal
from kungfoodenv.state import Question


def effort(rules: Rules) -> Effort:
    """With more players the end is far off, and the outlook's errors outweigh most true edges."""
    return Effort(2500, 2) if rules.num_players == 2 else Effort(1500, 1, doubt=0.06)


@compiled
def narrow(game: Record, setup: Record, mask: Array) -> None:
    """A wrong call is not worth a simulation."""
    if game.question == Question.SAY:
        mask[:] = 0


@inlined
def imagine(game: Record, setup: Record, seat: int, seed: Seed) -> None:
    redeal(game, setup, seat, seed)


@inlined
def has_outlook(world: Record, setup: Record) -> bool:
    """The last turns before the limit are played out."""
    return world.question == Question.TURN and world.turn + setup.players < setup.max_turns


@inlined
def appraise(world: Record, setup: Record, seat: int) -> float:
    return win_share(world, seat)

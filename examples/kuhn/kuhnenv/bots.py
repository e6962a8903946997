"""Bots for Kuhn poker, which any command takes as `kuhnenv.bots:honest`."""

from fractions import Fraction

from cardtable.envs.seat import Seat
from kuhnenv.engine import Action

# One of the equilibria for two players and a bet of one chip: the chance of betting with a jack,
# a queen and a king. The first player loses 1/18 of a chip a hand, and neither can do better.
EQUILIBRIUM = {
    # (seat, whether the other has bet)
    (0, False): (Fraction(1, 3), 0, 1),
    (0, True): (0, Fraction(2, 3), 1),
    (1, False): (Fraction(1, 3), 0, 1),
    (1, True): (0, Fraction(1, 3), 1),
}


def honest(seat: Seat) -> int:
    """Bets with the best card, and with no other."""
    return Action.BET if seat.view.cards[0] == "K" else Action.PASS

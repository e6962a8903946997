"""Bots for Kuhn poker, which any command takes as `kuhnenv.bots:honest` and so on."""

from fractions import Fraction

import numpy as np

import agents
from cardtable.authoring import Array
from cardtable.envs.seat import Seat
from kuhnenv import Rules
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


def _equilibrium(observations: Array, masks: Array) -> Array:
    if observations.shape[1] != Rules().layout.size:
        raise ValueError("this equilibrium is for two players")
    cards, bettors, position = (section.read(observations) for section in Rules().layout.values())
    questions = zip(position.argmax(axis=1), bettors[:, 1] == 1, strict=True)
    by_card = np.array([EQUILIBRIUM[question] for question in questions], float)
    bets = (by_card * cards[:, 0]).sum(axis=1)
    return np.stack([1 - bets, bets], axis=1)


equilibrium = agents.Policy(_equilibrium, "raw", "legal", name="equilibrium")

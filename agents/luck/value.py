"""The value function of luck: some play by the bots, and then the value network."""

import hashlib
from collections.abc import Sequence

import numpy as np

import agents
from agents.description import Luck, describe
from agents.luck.kernels import kernels
from agents.luck.value_network import read_weights
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.players import EVERYONE
from cardtable.core.state_array import StateArray


def luck_of(rules: Rules) -> Luck:
    if luck := describe(rules.game).luck:
        return luck
    raise ValueError(
        f"{rules.game.id} has no value function, so its results cannot be adjusted for luck"
    )


def value_digest(rules: Rules) -> str:
    """Tells luck that was measured by this value function from that of any other."""
    luck = luck_of(rules)
    settings = repr((luck.stand_in, luck.lookahead(rules), luck.model.BRANCHES))
    return hashlib.sha256(luck.value_network.read_bytes() + settings.encode()).hexdigest()[:16]


class ValueFunction:
    """Each of `bots` is one that may be asked what it would do, or None for any other.

    The turn is played to its end, with a stand-in for the others. Further turns are played only by
    the bots themselves: a wrong guess at a whole turn is worse than the network's average.
    """

    def __init__(self, rules: Rules, bots: Sequence[agents.Bot | None]) -> None:
        luck = luck_of(rules)
        self._kernels, self._lookahead = kernels(luck.model), luck.lookahead(rules)
        self._weights = read_weights(luck.value_network, rules)
        stand_in = agents.load(luck.stand_in, rules)
        self._bots = [bot or stand_in for bot in bots]
        self._is_known = np.array([bot is not None for bot in bots])

    def __call__(self, worlds: StateArray, seatings: Array, seeds: Array) -> Array:
        """Worlds by seats, as `seatings` is. It plays on in `worlds`, with new futures."""
        worlds.read(self._kernels.shuffle, seeds)  # or it would hold luck that is yet to be counted
        rows, values = np.arange(len(worlds)), np.zeros(seatings.shape)
        for turn, weight in enumerate(self._lookahead):
            if turn:
                moves = self._is_known[seatings[rows, worlds.asked]] & ~worlds.over
            else:
                moves = self._unsettled(worlds)
            if moves.any() or not turn:
                while moves.any():
                    play(worlds, self._decide(worlds, seatings[rows, worlds.asked], moves, seeds))
                    moves = self._unsettled(worlds)
                chances = worlds.win_shares
                worlds.read(self._kernels.estimate, self._weights, chances)
            values += weight * chances
        return values

    def _unsettled(self, worlds: StateArray) -> Array:
        worlds.read(self._kernels.find_unsettled, found := np.empty(len(worlds), bool))
        return found

    def _decide(self, worlds: StateArray, asked: Array, moves: Array, seeds: Array) -> Array:
        actions = np.full(len(worlds), -1)
        for bot in np.flatnonzero(np.bincount(asked[moves])).tolist():
            seats = (moves & (asked == bot)) * np.uint8(EVERYONE)
            np.maximum(actions, self._bots[bot].decide(worlds, seats, seeds), out=actions)
        return actions


def play(states: StateArray, actions: Array) -> None:
    states.play(actions, np.zeros((len(states), states.rules.num_players), np.float32))

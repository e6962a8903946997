"""Fits the weights of `agents.kungfood.outlook`: `python -m experiments.fit_outlook`."""

import numpy as np
from scipy import optimize, special

import agents
import kungfoodenv
from agents.kungfood import outlook
from cardtable.jit import Array, kernel
from kungfoodenv.state import Question

GAMES = {2: 30_000, 4: 10_000}
POSITIONS_A_GAME = 8
EXPLORATION = 0.02  # random moves, so that the fit sees the hands that the search will try


@kernel(outlook)
def _describe(games: Array, setups: Array, rows: Array, traits: Array) -> None:
    for at in range(len(rows)):
        for seat in range(traits.shape[1]):
            outlook.describe(games[rows[at]], setups[0], seat, traits[at, seat])


def positions(players: int, games: int, seed: int = 0) -> tuple[Array, Array]:
    """The traits of each seat at the start of some turns, and who went on to win."""
    batch, rng = kungfoodenv.batch(1024, seed, num_players=players), np.random.default_rng(seed)
    bot, states = agents.load("heuristic", batch.rules), batch.states
    traits, deals = [], []
    shares: dict[int, Array] = {}
    while len(shares) < games:
        sampled = rng.random(len(batch)) < POSITIONS_A_GAME / (15 * players)
        rows = np.flatnonzero((states.games["question"] == Question.TURN) & sampled)
        traits.append(np.zeros((len(rows), players, outlook.TRAITS)))
        _describe(states.games, batch.rules.setup, rows, traits[-1])
        deals += batch.seeds[rows].tolist()
        seeds, explores = batch.seeds.copy(), rng.random(len(batch)) < EXPLORATION
        batch.step(np.where(explores, batch.random_actions(), bot.act_batch(batch)))
        for row in np.flatnonzero(batch.done):
            shares[int(seeds[row])] = batch.winners[row] / batch.winners[row].sum()
    ended = [deal in shares for deal in deals]
    return np.concatenate(traits)[ended], np.array([shares[d] for d in deals if d in shares])


def fit(traits: Array, shares: Array) -> Array:
    def loss(weights: Array) -> tuple[float, Array]:
        log_chances = special.log_softmax(traits @ weights, axis=1)
        slope = np.einsum("gs,gst->t", np.exp(log_chances) - shares, traits) + 10 * weights
        value = -(shares * log_chances).sum() + 5 * weights @ weights
        return value / len(shares), slope / len(shares)

    return optimize.minimize(loss, np.zeros(outlook.TRAITS), jac=True, tol=1e-4).x.round(3)


if __name__ == "__main__":
    print([fit(*positions(players, games)).tolist() for players, games in GAMES.items()])

"""Exact action values by playing every deal out. It shares no code with `agents.exact`."""

import numpy as np

from cardtable.core.state_array import StateArray


def action_values(bot, deck, actions):
    """For the seat that is asked after `actions` from `deck`: each legal action's win share.

    The seat knows only what it has seen, and `bot`, which must have no state, plays all seats.
    """
    rules = bot.rules
    decks, weights = map(list, zip((deck, 0.0), *rules.deals(), strict=True))
    seeds, weights = np.zeros(len(decks), np.uint64), np.array(weights)
    games = StateArray.dealt(rules, seeds)
    for row, order in enumerate(decks):
        games.deal([row], seeds, order)
    true = games.select([0])
    for action in actions:
        true = _after(true, [action])
    seat = int(true.asked[0])
    for action in [*actions, None]:
        seen = games.observations(seat)
        fits = (seen == seen[0]).all(axis=1) & (games.asked == games.asked[0])
        if action is not None:
            fits &= games.action_masks()[:, action] == 1
        games, weights = games.select(np.flatnonzero(fits)), weights[fits]
        if action is not None:
            weights = weights * (bot.chances(games)[:, action] if games.asked[0] != seat else 1)
            games = _after(games, np.full(len(games), action))
    return {
        action: _mean_share(bot, _after(games, np.full(len(games), action)), weights, seat)
        for action in true.legal_actions(seat)
    }


def _mean_share(bot, games, weights, seat):
    total, weights = 0.0, weights / weights.sum()
    while True:
        total += weights[games.over] @ games.win_shares[games.over, seat]
        if games.over.all():
            return total
        games, weights = games.select(np.flatnonzero(~games.over)), weights[~games.over]
        chances = bot.chances(games)
        rows, actions = chances.nonzero()
        games, weights = _after(games.select(rows), actions), weights[rows] * chances[rows, actions]


def _after(games, actions):
    games = games.copy()
    games.play(actions, np.zeros((len(games), games.rules.num_players), np.float32))
    return games

"""OpenSpiel's exact tools as a check on ours."""

import numpy as np
import pytest
from open_spiel.python.algorithms.cfr import CFRSolver
from open_spiel.python.algorithms.exploitability import nash_conv

from agents.exact import exploitability
from agents.tabular import Table, TabularBot
from cardtable.openspiel import load_game


def assert_openspiel_agrees(rules, iterations):
    """Both measure the policy that its CFR has after so many iterations. Returns our result."""
    game = load_game(rules)
    solver = CFRSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    states = [state for state in policy.states if len(state.legal_actions()) > 1]
    keys = [state.env.seat(state.env.agent_selection).information_state for state in states]
    rows = [[policy.action_probabilities(s)[a] for a in s.legal_actions()] for s in states]
    table = Table(np.array(keys, np.uint64), np.array([*map(len, rows)]), np.concatenate(rows))

    ours = exploitability(TabularBot("cfr", rules, 0, table), rules)
    theirs = nash_conv(game, policy, return_only_nash_conv=False)
    gains = np.subtract(ours.best_response_values, ours.values)
    assert gains == pytest.approx(theirs.player_improvements, abs=1e-9)
    assert ours.nash_conv < exploitability("random", rules).nash_conv
    tensors = {tuple(state.information_state_tensor()) for state in states}
    assert len(tensors) == len(states) == sum(ours.information_states)
    return ours

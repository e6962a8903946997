"""`python -m tests.review_accuracy` holds a review of small Kaboo against exact values."""

import random

import numpy as np

import agents
from experiments.review import review
from kabooenv import smallkaboo_v0
from tests.brute_force import action_values

RULES = smallkaboo_v0.Rules()


def against_heuristic(name, games):
    """Records in which that bot is called "ours", and sits first and second in turn."""
    bots, dice = [agents.load(bot, RULES) for bot in (name, "heuristic")], random.Random(0)
    for game in range(games):
        env = smallkaboo_v0.env()
        env.reset(seed=game, options={"deck": dice.sample(RULES.cards, len(RULES.cards))})
        while env.outcome is None:
            seat = env.seat(env.agent_selection)
            env.step(bots[(seat.index + game) % 2].act(seat))
        yield env.record(["theirs", "ours"] if game % 2 else ["ours", "theirs"])


def losses(name, games):
    """Each decision's loss by the review, and its exact loss."""
    records = list(against_heuristic(name, games))
    heuristic, number = agents.load("heuristic", RULES), RULES.action_names.index
    decisions, exact = review(records, "ours", games).decisions, []
    for decision in decisions:
        record = records[decision.game]
        earlier = list(map(number, record.actions[: decision.move]))
        values = action_values(heuristic, record.deck, earlier)
        exact.append(max(values.values()) - values[number(decision.chosen)])
    return np.array([decision.loss for decision in decisions]), np.array(exact)


if __name__ == "__main__":
    for name in ("random", "heuristic"):
        found, exact = losses(name, games := 60)
        print(
            f"{name}: {len(found)} decisions, correlation {np.corrcoef(found, exact)[0, 1]:.2f}, "
            f"mean error {100 * abs(found - exact).mean():.1f} points; "
            f"a game loses {100 * found.sum() / games:.1f}, exactly {100 * exact.sum() / games:.1f}"
        )

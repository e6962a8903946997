"""The weights of Kaboo's `heuristic-v0`, in points of a total: (two players, more).

They were found by `experiments.tune`. Other weights are another version of the bot.
"""

from agents.style import styles

STYLES = styles(
    {
        # What an unseen card is taken to be worth:
        "unknown_value": (9.23, 6.54),
        "kept_value": (7.05, 3.88),
        "ceiling_share": (3.64, 1.83),  # of the lowest value thrown away in its favour
        # What a card costs its holder, until somebody calls:
        "any_card": (6.21, 2.52),
        "knee": (0.39, -0.02),  # past the threshold plus this, a card must go whatever its value
        "past_knee": (-0.04, -0.02),  # so each further point counts only this much
        "unseen_by_holder": (1.21, 4.99),
        "seen_by_others": (2.06, 0.56),
        # How much another player's cost matters, beside one's own:
        "rival": (0.8, 0.02),
        "leader": (0.19, 0.03),
        "caller": (3.61, 0.33),
        # What a discard leads to:
        "own_tap": (0.59, 0.75),
        "other_tap": (0.78, 0.36),
        "contested_tap": (1.22, 1.37),  # the share that is left if the holder knows the card too
        "feeding": (2.07, 1.09),
        "blind_discard": (1.84, 0.98),  # the chance that an unseen card allows a tap
        "low_discard": (0.93, 0.87),
        "low": (2.33, 1.27),
        # Effects:
        "peek_own": (2.19, 2.68),
        "peek_other": (5.14, 2.23),
        "peek_at_unseen": (0.19, 0.04),  # the holder cannot race for a card that they have not seen
        "peek_at_high": (0.38, 0.12),
        "swap": (0.87, 0.58),
        "least_swap": (-0.15, 0.04),
        "queen_sight": (1.89, 2.33),
        "king_choice": (0.58, 0.74),
        # Turns:
        "draw": (5.85, 9.26),
        "last_draw": (5.03, 3.18),
        "ready": (4.53, 0.68),  # for a hand on which one may call
        "call_margin": (0.33, 0.57),
        "call_doubt": (0.21, 0.17),  # more margin for each unseen card of the best rival
        "despair": (3.53, 3.89),  # how far behind the caller one risks a blind tap
    }
)

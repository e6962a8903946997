"""The weights of Kaboo's `heuristic-v0`, in points of a total: (two players, more).

They were found by `experiments.tune`. Other weights are another version of the bot.
"""

from agents.style import styles

STYLES = styles(
    {
        # What an unseen card is taken to be worth:
        "unknown_value": (10.25, 6.54),
        "kept_value": (6.73, 3.88),
        "ceiling_share": (3.02, 1.83),  # of the lowest value thrown away in its favour
        # What a card costs its holder, until somebody calls:
        "any_card": (11.73, 2.52),
        "knee": (0.42, -0.02),  # past the threshold plus this, a card must go whatever its value
        "past_knee": (-0.03, -0.02),  # so each further point counts only this much
        "unseen_by_holder": (0.42, 4.99),
        "seen_by_others": (2.05, 0.56),
        "outs": (0.86, 0.0),  # less, for each unseen card that would let it be tapped
        # How much another player's cost matters, beside one's own:
        "rival": (1.06, 0.02),
        "leader": (0.14, 0.03),
        "caller": (2.7, 0.33),
        # What a discard leads to:
        "own_tap": (0.55, 0.75),
        "other_tap": (1.35, 0.36),
        "contested_tap": (0.71, 1.37),  # the share that is left if the holder knows the card too
        "feeding": (1.42, 1.09),
        "feeding_short": (0.04, 0.0),  # more, the fewer cards the holder has
        "blind_discard": (1.85, 0.98),  # the chance that an unseen card allows a tap
        "low_discard": (1.29, 0.87),
        "low": (1.73, 1.27),
        # Effects:
        "peek_own": (2.76, 2.68),
        "peek_other": (4.71, 2.23),
        "peek_at_unseen": (-0.01, 0.04),  # the holder cannot race for a card that they have not seen
        "peek_at_high": (0.95, 0.12),
        "last_sight": (0.37, 0.1),  # the share that is left after the call
        "swap": (0.75, 0.58),
        "least_swap": (-0.27, 0.04),
        "queen_sight": (2.14, 2.33),
        "king_choice": (0.56, 0.74),
        # Turns:
        "draw": (9.01, 9.26),
        "last_draw": (4.95, 3.18),
        "draw_blind": (0.04, 0.0),  # more, if one has a card to look at
        "ready": (5.61, 0.68),  # for a hand on which one may call
        "call_margin": (0.27, 0.57),
        "call_doubt": (0.13, 0.17),  # more margin for each unseen card of the best rival
        "call_total": (-0.4, 0.0),  # and for each point of one's own
        "call_short": (0.0, 0.0),  # and the fewer cards that rival has
        "despair": (2.87, 3.89),  # how far behind the caller one risks a blind tap
    }
)

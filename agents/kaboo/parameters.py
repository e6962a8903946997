"""The weights of Kaboo's `heuristic-v0`, in points of a total: (two players, more).

They were fitted together, by `tools.tune`, so one often makes up for another and is no
estimate by itself. Other weights are another version of the bot.
"""

from agents.parameters import param_sets, variant

PARAMETERS = param_sets(
    {
        # What an unseen card is taken to be worth:
        "unknown_value": (10.25, 6.98),
        "kept_value": (6.73, 4.94),
        "ceiling_share": (3.02, 1.63),  # of the lowest value thrown away in its favour
        # What a card costs its holder, until somebody calls:
        "any_card": (11.73, 5.04),
        "knee": (0.42, -0.1),  # past the threshold plus this, a card must go whatever its value
        "past_knee": (-0.03, -0.1),  # so each further point counts only this much
        "unseen_by_holder": (0.42, 3.11),
        "seen_by_others": (2.05, 0.72),
        "outs": (0.86, 0.74),  # less, for each unseen card that would let it be tapped
        # How much another player's cost matters, beside one's own:
        "rival": (1.06, 0.06),
        "leader": (0.14, -0.06),
        "caller": (2.7, 0.15),
        # What a discard leads to:
        "own_tap": (0.55, 0.65),
        "other_tap": (1.35, 0.33),
        "contested_tap": (0.71, 1.35),  # the share that is left if the holder knows the card too
        "feeding": (1.42, 0.88),
        "feeding_short": (0.04, -0.16),  # more, the fewer cards the holder has
        "blind_discard": (1.85, 0.86),  # the chance that an unseen card allows a tap
        "low_discard": (1.29, 1.99),
        "low": (1.73, 1.21),
        # Effects:
        "peek_own": (2.76, 3.06),
        "peek_other": (4.71, 1.36),
        "peek_at_unseen": (-0.01, 0.0),  # its holder cannot race to tap it
        "peek_at_high": (0.95, 0.11),
        "last_sight": (0.37, 0.2),  # the share that is left after the call
        "swap": (0.75, 0.58),
        "least_swap": (-0.27, -0.06),
        "queen_sight": (2.14, 2.11),
        "king_choice": (0.56, 0.67),
        # Turns:
        "draw": (9.01, 10.4),
        "last_draw": (4.95, 3.57),
        "draw_blind": (0.04, 0.06),  # more, if one has a card to look at
        "ready": (5.61, 0.36),  # for a hand on which one may call
        "call_margin": (0.27, 0.49),
        "call_doubt": (0.13, -0.01),  # more margin for each unseen card of the best rival
        "call_total": (-0.4, 0.03),  # and for each point of one's own
        "call_short": (0.0, -0.01),  # and the fewer cards that rival has
        "despair": (2.87, 6.18),  # how far behind the caller one risks a blind tap
    }
)

# `heuristic@plain`, a sparring partner: it lowers its own total, and calls as soon as it may.
PLAIN = variant(
    PARAMETERS,
    **{"unknown_value": 6.0, "kept_value": 4.0, "ceiling_share": 1.0, "past_knee": 1.0},
    **{"any_card": 1.0, "unseen_by_holder": 1.0, "rival": 0.3, "caller": 0.5},
    **{"own_tap": 1.0, "other_tap": 1.0, "contested_tap": 0.5},
    **{"peek_own": 2.0, "peek_other": 0.5, "swap": 1.0, "draw": 0.5},
    **{"call_margin": -20.0, "despair": 100.0},
)

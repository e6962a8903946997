"""The weights of `heuristic-v0` for `kungfood-v0`, in points of Ki.

The columns are for two players, for more, and for the last turns before the limit. They were fitted
together by `tools.tune`, so one often makes up for another and is no estimate by
itself. Those that are all 0 are used only in `parameters_v1`. Other weights are another version.
"""

from agents.parameters import param_sets, variant

PARAMETERS = param_sets(
    {
        # What a card in hand is worth:
        "start": (8.64, 6.78, 23.82),
        "spare_start": (-0.053, 0.07, 0.466),  # the share left for each more of the type
        "attack": (2.76, 1.87, 1.13),
        "attack_value": (0.696, 0.305, 0.364),
        "attack_links": (0.148, -0.046, 0.033),
        "spare_attack": (0.322, 0.684, 0.405),
        "block": (18.21, 6.13, 5.09),
        "spare_block": (0.677, 0.824, 1.38),
        "interrupt": (-0.885, 3.31, -12.13),
        "spare_interrupt": (0.938, 0.559, 0.79),
        "path": (7.47, 10.58, 34.6),  # of its Ki
        "card_draws": (0.25, 0.648, 0.599),
        "card_gifts": (0.265, -0.195, -0.11),  # more, for each card that the target draws
        "charge": (-0.223, 4.31, 5.56),
        # More for how it fits the hand:
        "fit": (0.0, 0.0, 0.0),  # a factor of all these
        "any_start": (0.0, 0.0, 0.0),
        "start_draws": (0.0, 0.0, 0.0),
        "start_gifts": (0.0, 0.0, 0.0),
        "any_attack": (0.0, 0.0, 0.0),
        "any_attack_value": (0.0, 0.0, 0.0),
        "attack_draws": (0.0, 0.0, 0.0),
        "attack_gifts": (0.0, 0.0, 0.0),
        "own_sound": (0.0, 0.0, 0.0),  # shared by the attacks of a sound
        "attack_leads": (
            0.0,
            0.0,
            0.0,
        ),  # for each in hand that may follow it, up to two; so the next two
        "attack_follows": (0.0, 0.0, 0.0),
        "attack_counters": (0.0, 0.0, 0.0),
        "blockable": (0.0, 0.0, 0.0),  # against, by the share of blocks that stop it
        "any_block": (0.0, 0.0, 0.0),
        "block_draws": (0.0, 0.0, 0.0),
        "block_cover": (0.0, 0.0, 0.0),  # by the share of all damage that it alone stops
        "block_replies": (0.0, 0.0, 0.0),
        "path_waits": (0.0, 0.0, 0.0),  # against, if it needs an interrupt
        # What a fight brings:
        "knockout": (67.33, 126.93, 58.99),
        "wrong_knockout": (8.35, 70.73, 7.33),  # one that hands another player the game
        "hurt": (1.86, -0.59, 10.19),
        "hurt_better": (0.576, 0.689, 33.52),  # if the target has as much Ki or more
        "hurt_leader": (-0.036, 0.182, 0.752),
        "hurt_second": (0.324, -2.05, 4.07),  # while in the lead, as is the next
        "hurt_weakest": (0.608, 2.55, -1.08),
        "hurt_low": (0.0, 0.469, 0.977),  # more for a weak target, if its knockout would win
        "spare_low": (0.0, -0.224, 0.394),  # and if it would lose
        "lead": (1.3, -0.646, 1.49),  # for taking it
        "own_draw": (2.5, 2.22, 4.0),
        "their_draw": (3.96, 4.3, 1.06),
        "spent": (5.78, 1.27, 0.622),  # of the worth of an attack that is played
        "blocks_held": (1.06, 0.667, 4.96),  # how much likelier one is in a hand than in the pile
        "unblocked_doubt": (0.242, 0.316, -0.013),  # the chance of one that was passed up before
        "drawn_block": (-2.17, 0.648, -0.384),
        "answered": (-1.69, 0.536, 2.55),
        "countered": (5.53, 0.817, -1.51),
        "interrupts_held": (1.0, 9.96, 2.41),
        "blow_stopped": (0.0, 1.0, 0.272),  # the chance that one who can interrupt does so
        "knockout_stopped": (0.0, 0.0, 1.0),
        # A turn:
        "rest": (4.79, 2.63, 0.314),
        "rest_room": (16.27, 9.21, 43.77),  # for each card short of the hand limit
        "rest_ahead": (3.03, -0.07, 5.78),  # for each ten Ki of lead
        "rest_leading": (-0.619, 0.378, 1.01),
        "rest_late": (-1.3, 5.28, 0.453),  # by the turn limit
        "rest_last_start": (3.28, 3.19, 2.72),
        "rest_no_block": (1.71, 1.4, 1.76),
        "rest_foe_cards": (0.666, 2.17, 1.77),  # for each past a usual hand; so the next two
        "rest_attacks": (-6.4, -2.71, -0.644),
        "rest_blocks": (-4.7, -0.868, 1.29),
        "rest_starts": (0.0, 0.0, 0.0),
        "rest_full": (0.0, 0.0, 0.0),
        "rest_charged": (0.0, 0.0, 0.0),
        "rest_weak": (0.0, 0.0, 0.0),
        "last_rest": (-0.42, -0.99, -15.97),  # in place of all these, when behind in the last turn
        "target_cards": (0.208, 3.69, 0.005),
        "target_ending": (0.972, 9.57, 7.45),
        "target_ki": (0.0, 1.77, 2.65),
        "target_next": (0.0, 0.0, 0.0),
        "paths_ahead": (0.0, 0.0, 0.0),  # above 0, a fight is planned with the Ki of its path cards
        "fight_path": (1.3, -3.56, 24.92),
        "bid": (-0.362, -1.56, -2.85),
        "bid_spare": (0.932, -4.1, 0.983),
        # Ending a chain, beside what the plan says:
        "stop": (11.58, 0.117, 1.98),
        "stop_foe_cards": (3.07, 0.235, -0.72),
        "stop_attacks": (-2.83, -0.897, -0.476),
        "stop_ahead": (3.47, -0.232, 0.154),  # for each ten Ki of lead
        "stop_leading": (-0.661, -0.882, -1.05),
        "stop_charged": (-1.93, 0.857, 2.03),
        "stop_blocks": (0.0, 0.0, 0.0),
        "stop_damage": (0.0, 0.0, 0.0),
        # Blocking:
        "block_cost": (-0.369, -0.151, -3.42),
        "block_spare": (3.57, 8.37, 19.79),
        "block_links": (1.6, -1.43, 3.05),
        "block_damage": (3.68, 4.02, 0.187),
        "block_counter": (1.9, 3.61, 1.71),
        "block_danger": (4.62, 11.62, 1.28),
        "block_leading": (-0.415, 2.21, 10.92),
        "block_lead": (0.075, -1.36, 3.98),  # if the blow would cost it
        # Interrupting:
        "interrupt_cost": (0.887, 22.04, 64.22),
        "interrupt_spare": (0.724, 1.14, 1.15),
        "interrupt_damage": (-0.036, -8.49, -20.47),
        "interrupt_stake": (-0.703, 0.235, 37.18),
        "interrupt_danger": (1.13, 4.16, 1.93),
        "interrupt_order": (1.28, -0.936, -0.242),
        "interrupt_leading": (-1.03, 0.816, -2.2),
        "interrupt_theirs": (1.91, -0.144, 0.899),  # if the blow puts the attacker first
        "interrupt_own": (-0.168, -0.159, -4.41),  # against, if it puts oneself first
    }
)

# `heuristic@plain`, a sparring partner: it fights and blocks whenever it can.
PLAIN = variant(
    PARAMETERS,
    **{"start": 4.0, "spare_start": 0.5, "attack": 2.0, "attack_value": 0.3, "spare_attack": 0.9},
    **{"block": 4.0, "spare_block": 0.8, "interrupt": 2.0, "spare_interrupt": 0.5, "path": 1.0},
    **{"knockout": 50.0, "wrong_knockout": 50.0, "hurt": 1.0, "hurt_leader": 0.5},
    **{"blocks_held": 1.0, "own_draw": 0.5, "their_draw": 0.5},
    **{"rest": -40.0, "last_rest": -40.0, "bid": -1.0, "bid_spare": 1.5},
    **{"interrupt_cost": 1.0, "interrupt_spare": 0.7},
)

"""The weights of Kung Food's `heuristic-v0`, in points of Ki: (two players, more).

They were fitted together, as `experiments.tune` does, so one often makes up for another and is no
estimate by itself. Other weights are another version of the bot.
"""

from agents.style import styles

STYLES = styles(
    {
        # What a card in hand is worth:
        "start": (3.48, 2.78),
        "spare_start": (-0.07, 0.03),  # the share that is left for each more of the type
        "attack": (2.8, 1.41),
        "attack_value": (0.69, 0.15),
        "attack_links": (0.11, -0.01),
        "spare_attack": (0.25, 0.43),
        "block": (9.38, 5.36),
        "spare_block": (0.82, 1.31),
        "interrupt": (0.05, 2.41),
        "spare_interrupt": (0.67, 0.17),
        "path": (1.87, 1.1),  # of its Ki
        "card_draws": (0.24, 0.65),
        "card_gifts": (0.21, 0.0),  # more, for each card that it lets the target draw
        "charge": (1.43, 1.91),
        # What a fight brings:
        "knockout": (33.71, 23.37),
        "wrong_knockout": (9.59, 15.68),  # one that hands another player the game
        "hurt": (1.94, 0.29),
        "hurt_better": (0.18, 0.68),  # if the target has as much Ki or more
        "hurt_leader": (0.01, 0.1),
        "hurt_weakest": (-0.13, 0.86),  # while in the lead
        "own_draw": (2.46, 1.03),
        "their_draw": (3.42, 0.53),
        "spent": (2.44, 0.86),  # of the worth of an attack that is played
        "blocks_held": (1.1, 2.39),  # how much likelier a block is in a hand than in the pile
        "unblocked_doubt": (0.3, 0.06),  # the chance of a block that was passed up before
        "drawn_block": (-1.89, 1.03),
        "answered": (-0.72, 0.55),
        "countered": (3.54, 5.16),
        "uninterrupted": (0.46, 0.15),  # the chance of getting through a window
        # A turn:
        "rest": (6.74, -0.61),
        "rest_room": (5.55, 2.7),  # for each card short of the hand limit
        "rest_ahead": (2.45, 1.93),  # for each ten Ki of lead
        "rest_last_start": (3.11, 0.87),
        "rest_no_block": (0.5, 0.45),
        "rest_foe_cards": (4.13, 0.0),  # for each past a usual hand, as are the next two
        "rest_attacks": (-4.45, 0.0),
        "rest_blocks": (-2.72, 0.0),
        "target_cards": (0.04, 0.62),
        "target_ending": (0.09, 1.86),
        "target_ki": (0.16, 0.02),
        "fight_path": (0.59, 0.27),
        "bid": (-0.67, -2.11),
        "bid_spare": (0.29, 0.59),
        # Ending a chain, beside what the plan says:
        "stop": (6.44, 0.0),
        "stop_foe_cards": (1.48, 0.0),
        "stop_attacks": (-1.18, 0.0),
        "stop_ahead": (2.37, 0.0),  # for each ten Ki of lead
        "stop_charged": (-3.0, 0.0),
        # Blocking:
        "block_cost": (1.14, 1.81),
        "block_spare": (1.1, 0.71),
        "block_links": (0.14, 0.34),
        "block_damage": (1.52, 0.96),
        "block_counter": (1.09, 0.76),
        "block_danger": (4.85, 1.89),
        # Interrupting:
        "interrupt_cost": (0.11, 6.58),
        "interrupt_spare": (0.02, 0.18),
        "interrupt_damage": (0.2, -0.39),
        "interrupt_stake": (0.21, 0.47),
        "interrupt_danger": (0.02, 2.97),
        "interrupt_order": (-0.07, 0.05),
    }
)

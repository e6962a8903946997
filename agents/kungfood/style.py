"""The weights of Kung Food's `heuristic-v0`, in points of Ki: (two players, more).

They were found by `experiments.tune`. Other weights are another version of the bot.
"""

from agents.style import styles

STYLES = styles(
    {
        # What a card in hand is worth:
        "start": (6.0, 5.0),
        "spare_start": (0.6, 0.6),  # the share that is left for each more of the type
        "attack": (1.0, 1.0),
        "attack_value": (0.3, 0.3),
        "attack_links": (0.2, 0.2),
        "spare_attack": (0.95, 0.95),
        "block": (4.0, 4.0),
        "spare_block": (0.85, 0.85),
        "interrupt": (0.0, 3.0),
        "spare_interrupt": (0.5, 0.5),
        "path": (0.8, 0.8),  # of its Ki
        "card_draws": (0.2, 0.2),
        "charge": (2.0, 2.0),
        # What a fight brings:
        "knockout": (25.0, 25.0),
        "wrong_knockout": (25.0, 25.0),  # one that hands another player the game
        "hurt": (1.0, 0.3),
        "hurt_better": (0.0, 0.5),  # if the target has as much Ki or more
        "hurt_leader": (0.0, 0.3),
        "hurt_weakest": (0.0, 0.5),  # while in the lead
        "own_draw": (1.8, 1.8),
        "their_draw": (1.8, 0.6),
        "spent": (1.0, 1.0),  # of the worth of an attack that is played
        "blocks_held": (1.0, 1.0),  # how much likelier a block is in a hand than in the pile
        "unblocked_doubt": (0.3, 0.3),  # the chance of a block that was passed up before
        "drawn_block": (2.0, 1.0),
        "answered": (1.0, 1.0),
        "countered": (5.0, 5.0),
        "uninterrupted": (1.0, 0.85),  # the chance of getting through a window
        # A turn:
        "rest": (3.0, -1.0),
        "rest_room": (0.3, 0.3),  # for each card short of the hand limit
        "rest_ahead": (0.0, 0.0),  # for each ten Ki of lead
        "rest_last_start": (1.0, 1.0),
        "rest_no_block": (0.5, 0.5),
        "target_cards": (0.0, 0.4),
        "target_ending": (0.0, 2.0),
        "target_ki": (0.0, 0.0),
        "fight_path": (0.3, 0.3),
        "bid": (-1.0, -3.0),
        "bid_spare": (0.5, 0.5),
        # Blocking:
        "block_cost": (3.0, 3.0),
        "block_spare": (0.5, 0.5),
        "block_links": (0.5, 0.5),
        "block_damage": (1.0, 1.0),
        "block_counter": (1.0, 1.0),
        "block_danger": (5.0, 5.0),
        # Interrupting:
        "interrupt_cost": (0.0, 4.0),
        "interrupt_spare": (0.0, 1.0),
        "interrupt_damage": (0.0, 0.0),
        "interrupt_stake": (0.0, 0.5),
        "interrupt_danger": (0.0, 4.0),
        "interrupt_order": (0.0, 0.0),
    }
)

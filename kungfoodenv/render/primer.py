"""Kung Food in a minute, for somebody about to play."""

from kungfoodenv.options import Rules


def primer(rules: Rules) -> list[str]:
    paragraphs = [
        [
            f"Everyone starts with {rules.starting_ki} Ki. When somebody drops to 0, whoever has",
            "the most Ki wins.",
            _no_winner(rules) * (rules.victory == "outright"),
            "First you may bid start cards for the first turn, but they are spent, and every",
            "fight needs one.",
        ],
        [
            "On your turn, rest (discard one card, draw two) or fight, which takes a start card",
            "and an attack. Each attack has a sound, and lists the sounds that may follow it.",
            "Chain as many as you can, then finish: the target loses all their damage in Ki.",
            "After each attack you must say its sound, or the fight is off." * rules.explicit_calls,
        ],
        [
            "The target may play a block that lists the attack's sound. The attacker must then",
            "answer with an attack that the block lists. Failing that, the target must, and takes",
            "over the fight. If neither can, nobody is hurt.",
            "A bystander may end a fight with an interrupt, and draws a card; the attacker then"
            " loses a card to the target." * (rules.num_players > 2),
        ],
        [
            "A card's 'draws +1/+2' is 1 card for the attacker and 2 for the target, summed over",
            "the table when a fight is finished. A path card is offered when its moment comes. It",
            "gives Ki and a charge, which makes your next attack unblockable. You may keep",
            f"{rules.hand_limit} cards.",
        ],
    ]
    return [" ".join(filter(None, parts)) for parts in paragraphs]


def _no_winner(rules: Rules) -> str:
    tie = "the most Ki is tied, or if " * (rules.num_players > 2)
    return f"Everyone loses if {tie}nobody has dropped by the end of turn {rules.turn_limit}."

"""Kung Food in a minute, for somebody about to play."""

from cardtable.render.english import listed, spelled
from kungfoodenv.deck.cards import Type
from kungfoodenv.options import Rules
from kungfoodenv.render.text import name_of


def primer(rules: Rules) -> list[str]:
    paragraphs = [
        [
            f"Each of the {spelled(rules.num_players)} players starts with {rules.starting_ki} Ki.",
            _ending(rules),
            "Your reward is how far your Ki is then above the others' mean."
            * (rules.reward == "score"),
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
            "gives Ki and a charge, which makes your next attack unblockable, and then",
            "goes to the discards." if rules.recycle_paths else "leaves the game.",
            f"You may keep {rules.hand_limit} cards.",
        ],
        [f"The deck has {len(rules.cards)} cards.", *(_cards(rules, type_) for type_ in Type)],
    ]
    return [" ".join(filter(None, parts)) for parts in paragraphs]


def _ending(rules: Rules) -> str:
    wins, limit = "whoever has the most Ki wins", f"turn {rules.turn_limit}"
    if rules.victory == "lead":
        return f"When somebody drops to 0, or after {limit}, {wins}."
    tie = "the most Ki is tied, or if " * (rules.num_players > 2)
    return (
        f"When somebody drops to 0, {wins}. "
        f"Everyone loses if {tie}nobody has dropped by the end of {limit}."
    )


def _cards(rules: Rules, type_: Type) -> str:
    kinds = [kind for kind in rules.deck.kinds if kind.type == type_.name.lower()]
    names = listed(name_of(kind) + f" x{kind.count}" * (kind.count > 1) for kind in kinds)
    return names and f"{type_.name.title()} cards: {names}."

"""Kaboo in a minute, for somebody about to play."""

from cardtable.render.english import counted, listed, spelled
from kabooenv.engine.rules import FINE
from kabooenv.engine.scoring import LOST_CALL
from kabooenv.options import Rules
from kabooenv.render.text import card_name

_REMEMBERS = (
    "The table shows every card that you have seen, so there is nothing to remember; ?? is one "
    "that you have not."
)
_FORGETS = "The table shows a card only until your next answer, and then as ??, so remember it."
_VALUES = {
    "A": "an ace counts 1",
    "23456789T": "a number counts itself",
    "JQ": "a jack or queen counts 10",
    "K": "a black king counts 10, and a red one -1",
    "X": "a joker counts 0",
}
_EFFECTS = {
    "78": "7 or 8, look at one of yours",
    "9T": "9 or 10, look at another player's",
    "J": "jack, swap any two unseen",
    "Q": "queen, swap one of yours for another player's and look at it",
    "K": "king, look at any two and swap them if you like",
}
_PUT_BACK = {
    "plain": "A card that you take and put back has no effect, and nobody may tap on it.",
    "effect": "A card that you take and put back counts as one that you drew.",
    "never": "A card that you take must go in the place of one of yours.",
}


def primer(rules: Rules, remembers: bool = True) -> list[str]:
    hand, effects = rules.hand_size, _of_this_deck(rules, _EFFECTS)
    paragraphs = [
        [
            "Hold the lowest total when the round ends.",
            f"Each of the {spelled(rules.num_players)} players has {spelled(hand)} cards face down",
            f"in {spelled(rules.max_slots)} slots, and has seen {spelled(hand // 2)} of them.",
            f"The deck has {_deck(rules)}: {_of_this_deck(rules, _VALUES)}.",
            "Two of one rank count 0 together, but for red kings." * rules.pairs,
            f"Cards are named by seat and slot, such as A{hand // 2}.",
            _REMEMBERS if remembers else _FORGETS,
        ],
        [
            "On your turn, draw a card or take the top discard. Then put it in the place of one of",
            "yours, or discard it.",
            effects and f"A card that you draw and discard has an effect: {effects}.",
            _PUT_BACK[rules.put_back],
        ],
        [
            "After a discard, the players are asked",
            "in a random order" if rules.tap_order == "random" else "in turn, the mover last,",
            "until one taps a card of the same rank, wherever it lies, and so discards it too.",
            "If it was another player's, you may give them one of yours.",
            "You may tap only a card that you have seen and that matches."
            if rules.taps == "known"
            else f"A wrong tap costs you an extra card (with no empty slot, a fine of {FINE}), "
            "so pass unless you are sure.",
        ],
        [
            _calling(rules),
            "A player with no cards left calls at once. Everyone else then has one more turn.",
            "Nobody else may touch the caller's cards." * rules.protect_caller,
            f"With no call, the round ends after {counted(rules.turn_limit, 'turn')} in all.",
            "Only the caller and those who use their last turn to counter can win."
            if rules.showdown == "callers"
            else "The lowest total wins; a tie goes to the caller, then to those who used their "
            "last turn to counter.",
            f"Losers score their total, and {LOST_CALL} more if they called or countered.",
            f"The fewest points after {counted(rules.rounds, 'round')} win." * (rules.rounds > 1),
            "Your reward is how far your points are below the others' mean."
            * (rules.reward == "score"),
        ],
    ]
    return [" ".join(filter(None, parts)) for parts in paragraphs]


def _deck(rules: Rules) -> str:
    jokers = [counted(rules.jokers, "joker")] * bool(rules.jokers)
    if rules.ranks is None:
        return listed(["the usual 52 cards", *jokers])
    return listed([" ".join(map(card_name, rules.cards[: len(rules.ranks)])), *jokers])


def _of_this_deck(rules: Rules, by_ranks: dict[str, str]) -> str:
    ranks = {card[0] for card in rules.cards}
    return "; ".join(told for some, told in by_ranks.items() if ranks.intersection(some))


def _calling(rules: Rules) -> str:
    call, low = "call KABOO instead of drawing", rules.call_threshold
    if rules.call == "claim":
        risk = "" if low is None else f", but cannot win if your total was over {low}"
        return f"You may {call}{risk}."
    enough = "" if low is None else f" and they total {low} or less"
    return f"Once you have seen all your cards{enough}, you may {call}."

"""Kaboo in a minute, for somebody about to play."""

from cardtable.render.english import counted
from kabooenv.engine.rules import FINE
from kabooenv.engine.scoring import LOST_CALL
from kabooenv.options import Rules

_REMEMBERS = (
    "The table shows every card that you have seen, so there is nothing to remember; ?? is one "
    "that you have not."
)
_FORGETS = "The table shows a card only until your next answer, and then as ??, so remember it."


def primer(rules: Rules, remembers: bool = True) -> list[str]:
    paragraphs = [
        [
            "Hold the lowest total when the round ends. You have four cards face down, and have",
            "seen two. An ace counts 1, a number itself, a jack, queen or black king 10, and a red",
            "king -1.",
            "A joker counts 0." * bool(rules.jokers),
            "Two of one rank count 0 together, but for red kings." * rules.pairs,
            "Cards are named by seat and slot, such as A2.",
            _REMEMBERS if remembers else _FORGETS,
        ],
        [
            "On your turn, draw a card or take the top discard. Then put it in the place of one of",
            "yours, or discard it. A card that you draw and discard has an effect: 7 or 8, look at",
            "one of yours; 9 or 10, look at another player's; jack, swap any two unseen; queen,",
            "swap one of yours for another player's and look at it; king, look at any two and swap",
            "them if you like.",
        ],
        [
            "After a discard, anyone may tap a card of the same rank, wherever it lies, and so",
            "discard it too. If it was another player's, you may give them one of yours. A wrong",
            f"tap costs you an extra card (or a fine of {FINE}), so pass unless you are sure.",
        ],
        [
            _calling(rules),
            "A player with no cards left calls at once. Everyone else then has one more turn.",
            "Nobody else may touch the caller's cards." * rules.protect_caller,
            "Only the caller and those who use that turn to counter can win."
            if rules.showdown == "callers"
            else "The lowest total wins; a tie goes to the caller, then to those who countered.",
            f"Losers score their total, and {LOST_CALL} more if they called or countered.",
            f"The fewest points after {counted(rules.rounds, 'round')} win." * (rules.rounds > 1),
        ],
    ]
    return [" ".join(filter(None, parts)) for parts in paragraphs]


def _calling(rules: Rules) -> str:
    call, low = "call KABOO instead of drawing", rules.call_threshold
    if rules.call == "claim":
        risk = "" if low is None else f", but cannot win if your total was over {low}"
        return f"You may {call}{risk}."
    enough = "" if low is None else f" and they total {low} or less"
    return f"Once you have seen all your cards{enough}, you may {call}."

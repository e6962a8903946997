"""A Kaboo bot in one file. From this folder:

cardtable tournament kaboo --players 2 --bots my_bot:Thrifty heuristic random --deals 200
"""

UNSEEN_VALUE = 6


def value(code):
    if code == "?":
        return UNSEEN_VALUE
    if code in ("KH", "KD"):
        return -1
    return min("XA23456789TJQK".index(code[0]), 10)


class Thrifty:
    """Trades its worst card for any better one, taps its own matches, and calls when it may."""

    def act(self, seat):
        legal = {seat.action_names[action]: action for action in seat.legal_actions}
        wishes = (name for name in self.wishes(seat.view) if name in legal)
        return legal[next(wishes, next(iter(legal)))]

    def wishes(self, view):
        """Actions by name, the most wanted first."""
        own = {f"slot:0:{at}": code for at, code in enumerate(view.slots[0]) if code}
        if view.question == "start":
            return ["kaboo", "draw", "take"]
        if view.question == "place":
            worst = max(own, key=lambda slot: value(own[slot]))
            return [worst] if value(view.held) < value(own[worst]) else ["discard"]
        if view.question == "peek_own":
            return [slot for slot, code in own.items() if code == "?"]
        if view.question in ("tap", "tap_again"):
            rank = view.discards[-1][0]
            return [slot for slot, code in own.items() if code[0] == rank and value(code) > 0]
        return ["pass"]

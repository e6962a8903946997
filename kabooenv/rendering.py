"""A view of Kaboo as text."""

from kabooenv.options import Rules
from kabooenv.view import View


def describe(view: View, rules: Rules, seat: int) -> str:
    def name(places: int) -> str:
        return f"player_{(seat + places) % rules.num_players}"

    top = view.discards[-1] if view.discards else "none"
    lines = [
        f"Kaboo, round {view.round + 1} of {rules.rounds}, turn {view.turn + 1}",
        f"draw pile {view.pile_size}, top discard {top}",
    ]
    for places, slots in enumerate(view.slots):
        cards = " ".join(f"{card or '.':>2}" for card in slots)
        lines.append(f"{name(places)}  {cards}  fines {view.fines[places]}")
    if view.asked is not None:
        lines.append(f"{name(view.asked)} is asked: {view.question}")
    return "\n".join(lines)

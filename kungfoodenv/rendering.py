"""A view of Kung Food as text."""

from kungfoodenv.options import Rules
from kungfoodenv.view import View


def describe(view: View, rules: Rules, seat: int) -> str:
    def name(places: int) -> str:
        return f"player_{(seat + places) % rules.num_players}"

    lines = [f"Kung Food, turn {view.turn + 1}, draw pile {view.pile_size}"]
    for places, ki in enumerate(view.ki):
        lines.append(f"{name(places)}  Ki {ki}  cards {view.hand_sizes[places]}")
    lines.append(f"table: {', '.join(view.table)}")
    lines.append(f"hand: {', '.join(view.hand)}")
    if view.asked is not None:
        lines.append(f"{name(view.asked)} is asked: {view.question}")
    return "\n".join(lines)

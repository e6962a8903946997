"""A stacked game of Kaboo."""

import kabooenv
from tests.table import Table


class Kaboo(Table):
    """Deals one hand of four codes to each seat. Taps go by seat, unless an option says not."""

    def __init__(self, *hands, pile="", seed=0, **options):
        env = kabooenv.env(**{"num_players": len(hands), "tap_order": "seat", **options})
        super().__init__(env, " ".join([*hands, pile]).split(), seed)

    def sees(self, seat):
        """The table from one seat, its own hand first: `?` is unseen, and `.` an empty slot."""
        return _in_words(self.view(seat).slots)

    @property
    def cards(self):
        """The table as it truly is."""
        return _in_words(self.env.reveal().slots)

    def idle(self, turns=1):
        """Turns in which the drawn card is discarded, and nobody uses an effect or taps."""
        for _ in range(turns):
            self.play("draw discard")
            while self.question not in ("start", "over"):
                self.play("pass")
        return self


def _in_words(slots):
    return " | ".join(" ".join(card or "." for card in hand).rstrip(" .") or "." for hand in slots)


def slots(*seats):
    """The actions that name the four dealt cards of these seats."""
    return {f"slot:{seat}:{slot}" for seat in seats for slot in range(4)}


def in_order(players, **options):
    """A game from the unshuffled deck: AS AH AD AC for seat 0, the twos for seat 1, and so on."""
    return Kaboo(num_players=players, **options)

"""A stacked game of Kung Food."""

import itertools

from kungfoodenv import kungfood_v0
from tests.table import Table

HEADER = "id,type,sound,count,value,resolve,opportunity,compatible,trigger"


class KungFood(Table):
    """Deals one hand of ids to each seat, and stops before the bidding.

    A short hand is made up to five with the highest starts, which answer nothing in a fight.
    """

    def __init__(self, *hands, pile="", seed=0, version=kungfood_v0, **options):
        env = version.env(num_players=len(hands), **options)
        named = " ".join([*hands, pile]).split()
        spare = [card for card in env.rules.cards if env.rules.deck.by_id[card].type == "start"]
        for card in named:
            if card in spare:
                spare.remove(card)
        front = []
        for hand in map(str.split, hands):
            front += hand + [spare.pop() for _ in range(5 - len(hand))]
        super().__init__(env, front + pile.split(), seed)

    def play(self, script):
        """As for any table, but a card is played by its bare id."""
        words = script.replace(",", " ").split()
        ids = self.env.rules.deck.by_id
        return super().play(" ".join(f"card:{word}" if word in ids else word for word in words))

    @property
    def legal(self):
        return {name.removeprefix("card:") for name in super().legal}

    def rest(self, turns=1):
        """Turns of resting. Each discard is the first in the alphabet."""
        for _ in range(turns):
            self.play("pass")
            while self.question in ("rest", "discard"):
                self.play(min(self.legal))
        return self


def first_turn(*hands, seed=0, **options):
    """A game in which nobody has bid, and seat 0 has won the toss."""
    for attempt in itertools.count(1000 * seed):
        game = KungFood(*hands, seed=attempt, **options).play("pass " * len(hands))
        if game.asked == (0, "turn"):
            return game


def deck(*rows):
    """The value of `deck_file` for a deck of these rows, in the columns of HEADER."""
    return {"csv": "\n".join([HEADER, *rows])}


def _largest_deck():
    """250 cards of 100 kinds, with numbers at their limits and as many sounds as may be."""
    sounds = " ".join(f"S{number}" for number in range(95))
    return deck(
        "go,start,Go,100,100,100,100,,",
        f"lid,block,Waa,26,0,-100,100,{sounds},",
        "gong,interrupt,Ah,10,0,0,0,,",
        "vow,path,,10,100,0,0,,attack",
        "calm,path,,9,100,0,0,,blocked",
        *(f"hit-{number},attack,S{number},1,100,0,0,{sounds}," for number in range(95)),
    )


LARGEST_DECK = _largest_deck()

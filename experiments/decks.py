"""Summing up a Kung Food deck."""

import io
from collections import Counter

from rich.console import Console
from rich.table import Table

from cardtable.core.players import MAX_PLAYERS
from kungfoodenv.deck.cards import HAND_SIZE, Deck, Kind, Type

_WORDS = "id", "name", "type", "sound"
_NUMBERS = "count", "value", "resolve", "opportunity"


def summarise(deck: Deck) -> str:
    """The deck's size, every card as it was read, and how each attack sound fares."""
    types = Counter(deck.by_id[card].type for card in deck.cards)
    text = io.StringIO()
    page = Console(file=text, width=10_000, color_system=None, markup=False, emoji=False)
    page.print(
        f"{len(deck.cards)} cards of {len(deck.kinds)} kinds, "
        f"for up to {min(MAX_PLAYERS, len(deck.cards) // HAND_SIZE)} players: "
        + ", ".join(f"{types[name.lower()]} {name.lower()}" for name in Type.__members__)
    )
    for table in (_cards(deck), _sounds(deck)):
        page.print()
        page.print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _cards(deck: Deck) -> Table:
    table = _table(_WORDS, _NUMBERS)
    table.add_column("compatible or trigger")
    for kind in deck.kinds:
        cells = (str(getattr(kind, column)) for column in (*_WORDS, *_NUMBERS))
        table.add_row(*cells, " ".join(kind.compatible) or kind.trigger)
    return table


def _sounds(deck: Deck) -> Table:
    def of_type(card_type: str) -> list[Kind]:
        return [deck.by_id[card] for card in deck.cards if deck.by_id[card].type == card_type]

    attacks, blocks = of_type("attack"), of_type("block")
    columns = "attacks", "mean damage", "attacks it may follow", "blocks that stop it"
    table = _table(("attack sound",), columns)
    for sound in deck.attack_sounds:
        damage = [attack.value for attack in attacks if attack.sound == sound]
        listing = (sum(sound in card.compatible for card in cards) for cards in (attacks, blocks))
        mean = f"{sum(damage) / len(damage):.1f}"
        table.add_row(sound, str(len(damage)), mean, *map(str, listing))
    return table


def _table(words: tuple[str, ...], numbers: tuple[str, ...]) -> Table:
    table = Table(*words, box=None, pad_edge=False)
    for column in numbers:
        table.add_column(column, justify="right")
    return table

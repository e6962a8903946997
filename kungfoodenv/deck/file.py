"""To be deleted once nothing imports it."""

from kungfoodenv.deck_file import built_in_deck, to_csv

__all__ = ["built_in_deck", "to_csv"]

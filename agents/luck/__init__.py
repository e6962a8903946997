"""How much of a win the cards gave each seat, for `cardtable tournament --adjust-luck`."""

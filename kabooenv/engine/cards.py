"""K1 and K2: the faces of the cards. A face is an index into `CODES`."""

import numpy as np

RANKS = "A23456789TJQKX"
SUITS = "SHDC"
CODES = (*(rank + suit for rank in RANKS[:-1] for suit in SUITS), "X1", "X2")
MAX_CARDS = len(CODES)

# A kind is all that play can tell apart: a rank, but for the two colours of kings.
KINDS = (*RANKS[:-2], "black K", "red K", "X")
NUM_KINDS = len(KINDS)
BLACK_KING, RED_KING, JOKER_KIND = 12, 13, 14
JACK, QUEEN, KING, JOKER = 11, 12, 13, 14  # ranks; an ace is 1

KIND_RANK = np.array([*range(1, KING), KING, KING, JOKER])
KIND_VALUE = np.array([*range(1, 11), 10, 10, 10, -1, 0])


def _kind(code: str) -> int:
    if code[0] == "K":
        return RED_KING if code[1] in "HD" else BLACK_KING
    return KINDS.index(code[0])


KIND = np.array([_kind(code) for code in CODES])
RANK = KIND_RANK[KIND]
VALUE = KIND_VALUE[KIND]
HIGHEST_VALUE = 10

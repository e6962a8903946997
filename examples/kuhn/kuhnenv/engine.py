"""Kuhn poker in compiled code: its state, its rules, and what each seat sees of it."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from cardtable.authoring import (
    MAX_PLAYERS,
    Array,
    BaseSetup,
    BaseState,
    Int8,
    Seed,
    UInt8,
    UInt16,
    all_seats,
    ask,
    compiled,
    count_seats,
    dtype_of,
    highest,
    includes,
    left_of,
    reseed,
    scratch,
    shuffle,
)

MAX_CARDS = MAX_PLAYERS + 1
ANTE = 1


class Action(IntEnum):
    PASS = 0  # checks, or folds
    BET = 1  # bets, or calls


class Question(IntEnum):
    CHECK_OR_BET = 0
    FOLD_OR_CALL = 1


class Ending(IntEnum):
    FOLD = 1
    SHOWDOWN = 2


class State(BaseState):
    cards: Annotated[Array, np.int8, MAX_CARDS]  # by seat, then the one that is left over
    stakes: Annotated[Array, np.int8, MAX_PLAYERS]  # chips in the pot, by seat
    bettors: UInt8  # a set of seats, a bit for each
    face_up: UInt8  # likewise


class Offsets:
    """Where each section of the observation starts."""

    cards: UInt16
    bettors: UInt16
    position: UInt16


class Setup(BaseSetup):
    cards: Int8
    bet: Int8
    at: Offsets


STATE, SETUP = dtype_of(State), dtype_of(Setup)


# The rules.


@compiled
def start(state: State, setup: Setup, seed: Seed) -> None:
    reseed(state, seed)
    for card in range(setup.cards):
        state.cards[card] = card
    shuffle(state, state.cards[: setup.cards])
    state.stakes[: setup.players] = ANTE
    ask(state, 0, Question.CHECK_OR_BET)


@compiled
def stack(state: State, setup: Setup, deck: Array) -> None:
    for place in range(setup.cards):
        state.cards[place] = deck[place]


@compiled
def mark_legal(state: State, setup: Setup, mask: Array) -> None:
    mask[Action.PASS] = mask[Action.BET] = 1


@compiled
def play(state: State, setup: Setup, action: int) -> None:
    if action == Action.BET:
        state.bettors |= 1 << state.asked
        state.stakes[state.asked] += setup.bet
    seat = left_of(setup, state.asked, 1)
    if includes(state.bettors, seat):  # everybody has answered the bet
        settle(state, setup, state.bettors)
    elif state.bettors:
        ask(state, seat, Question.FOLD_OR_CALL)
    elif seat == 0:  # everybody has checked
        settle(state, setup, all_seats(setup))
    else:
        ask(state, seat, Question.CHECK_OR_BET)


@compiled
def settle(state: State, setup: Setup, contenders: int) -> None:
    """The highest card among the contenders takes the pot."""
    if count_seats(contenders) > 1:
        state.ended_by, state.face_up = Ending.SHOWDOWN, contenders
    else:
        state.ended_by = Ending.FOLD
    state.winners = highest(state.cards, contenders)
    pot = state.stakes.sum()
    for seat in range(setup.players):
        state.scores[seat] = pot * includes(state.winners, seat) - state.stakes[seat]
    state.scored = True


@compiled
def score_reward(state: State, setup: Setup, seat: int) -> float:
    return float(state.scores[seat])


# What a seat knows. An observation counts the seats from its viewer, going left.


@compiled
def knows(state: State, seat: int, holder: int) -> bool:
    return holder == seat or includes(state.face_up, holder)


@compiled
def observe(state: State, setup: Setup, seat: int, reveal: bool, out: Array) -> None:
    for places in range(setup.players):
        holder = left_of(setup, seat, places)
        if reveal or knows(state, seat, holder):
            out[setup.at.cards + places * setup.cards + state.cards[holder]] = 1
        out[setup.at.bettors + places] = includes(state.bettors, holder)
    out[setup.at.position + seat] = 1


@compiled
def mask_hidden(state: State, setup: Setup, seat: int, out: Array) -> None:
    for places in range(setup.players):
        if not knows(state, seat, left_of(setup, seat, places)):
            for card in range(setup.cards):
                out[setup.at.cards + places * setup.cards + card] = 0


@compiled
def redeal(state: State, setup: Setup, seat: int, seed: Seed) -> None:
    reseed(state, seed)
    seen = 0
    for holder in range(setup.players):
        if knows(state, seat, holder):
            seen |= 1 << state.cards[holder]
    # In the order of their ranks, since their true order would show through the shuffle.
    unseen, count = scratch(MAX_CARDS, np.int8), 0
    for card in range(setup.cards):
        if not includes(seen, card):
            unseen[count] = card
            count += 1
    shuffle(state, unseen[:count])
    for holder in range(setup.cards):
        if not knows(state, seat, holder):
            count -= 1
            state.cards[holder] = unseen[count]
